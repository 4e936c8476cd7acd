"""Sets a product's price against those of the offers that are matched to it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

from evercrawl_core.catalog.comparing import Exchange, LeftOut, Row, percent_between


class Standing(StrEnum):
    UNDERCUT = auto()
    CHEAPEST = auto()  # alone, or with others
    UNCOMPARED = auto()


def comparison_of(
    product: Row, offers: Sequence[Row], in_review: int, exchange: Exchange, doubtful: Collection[str] = ()
) -> dict[str, Any]:
    """`doubtful` are the ids of offers to show, and not to count."""
    prices = [LeftOut.DOUBTFUL if one["offer_id"] in doubtful else exchange.price_of(one, product) for one in offers]
    competitors = sorted(map(_competitor, offers, prices), key=_cheapest_first)
    counted = [one for one in competitors if one["price"]]
    lowest = {name: value for name, value in counted[0].items() if name != "left_out"} if counted else None
    own, gap, percent, rank = Decimal(product["price"] or 0), None, None, None
    if own and lowest:
        gap, percent = f"{own - Decimal(lowest['price']):f}", percent_between(Decimal(lowest["price"]), own)
        rank = 1 + len({(one["site"], one["seller"]) for one in counted if Decimal(one["price"]) < own})
    return {
        "id": product["id"],
        "name": _named(product),
        "price": product["price"],
        "currency": exchange.currency_of(product),
        "offers": len(competitors),
        "lowest": lowest,
        "gap": gap,
        "gap_percent": percent,
        "rank": rank,
        "in_review": in_review,
        "note": "; ".join(_notes(competitors, lowest, in_review)) or None,
        "competitors": competitors,
    }


def is_undercut(comparison: Row) -> bool:
    return bool(comparison["rank"] and comparison["rank"] > 1)


def standing_of(comparison: Row) -> Standing:
    if is_undercut(comparison):
        return Standing.UNDERCUT
    return Standing.CHEAPEST if comparison["rank"] else Standing.UNCOMPARED


def cheaper_sites(comparison: Row) -> set[str]:
    own = Decimal(comparison["price"] or 0)
    return {one["site"] for one in comparison["competitors"] if one["price"] and Decimal(one["price"]) < own}


def _competitor(offer: Row, price: Decimal | LeftOut) -> dict[str, Any]:
    return {
        "price": f"{price:f}" if isinstance(price, Decimal) else None,
        **{name: offer[name] for name in ("site", "url", "offer_id", "fetched_at", "market", "seller")},
        "name": _named(offer),
        "shop_price": offer["price"],
        "shop_currency": offer["currency"],
        "currency_symbol": offer.get("currency_symbol"),
        "without_tax": "without_tax" in offer["flags"],
        "left_out": None if isinstance(price, Decimal) else str(price),
    }


def _named(row: Row) -> str:
    name = row["name"] or ""
    return " ".join([name, *(one for one in row["options"].values() if one not in name.split())])


def _cheapest_first(one: Row) -> tuple[object, ...]:
    return not one["price"], Decimal(one["price"] or 0), one["without_tax"], one["site"], one["offer_id"]


def _notes(competitors: list[dict[str, Any]], lowest: Row | None, in_review: int) -> Iterator[str]:
    if untaxed := sorted({one["site"] for one in competitors if one["price"] and one["without_tax"]}):
        yield f"without tax at {', '.join(untaxed)}"
    if lowest and lowest["price"] != lowest["shop_price"]:
        yield f"converted from {lowest['shop_price']} {lowest['shop_currency']}"
    if reasons := Counter(one["left_out"] for one in competitors if one["left_out"]):
        yield "left out: " + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in sorted(reasons.items()))
    if in_review:
        yield f"{in_review} to review"
