"""What `compare` and `demo` show of who is cheaper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal

from evercrawl.cli.known_names import check_products
from evercrawl.cli.printing import print_table, say, shortened
from evercrawl.cli.sorting import in_natural_order, sorted_on_disk
from evercrawl_core.catalog.comparing import LeftOut, Row
from evercrawl_core.errors import FatalError
from evercrawl_files.comparison_rows import COLUMNS, COLUMNS_BY_OFFER, OWN, flat_offers, flat_product
from evercrawl_files.output import Output
from evercrawl_matching.price_comparison import comparison_of, is_undercut
from evercrawl_matching.side_by_side import side_by_side
from evercrawl_store.catalog_views import exchange_of, why_behind, with_offers
from evercrawl_store.store import Store

_ADVICE = {
    LeftOut.OTHER_CURRENCY: "in another currency. To compare those, give `evercrawl catalog rates USD/EUR=0.92`",
    LeftOut.UNKNOWN_CURRENCY: "since your currency or the shop's is not known. "
    "Give `--currency` to `catalog apply`, or to the shop's seed",
}


def report_comparison(
    store: Store,
    output: Output | None,
    product_ids: Sequence[str] = (),
    rates: Mapping[str, Decimal] | None = None,
    *,
    only_undercut: bool = False,
    each_offer: bool = False,
) -> None:
    exchange, counts, has_catalog = exchange_of(store, rates or {}), Counter[str](), not store.catalog.is_empty()
    if has_catalog:
        check_products(store, product_ids)
        products = store.catalog.named(dict.fromkeys(product_ids)) if product_ids else store.catalog.products()
        found: Iterable[Row] = (comparison_of(*one, exchange) for one in with_offers(store, products))
    elif product_ids or only_undercut:
        raise FatalError("There is no catalogue, so no product is yours. `evercrawl catalog apply FILE` gives one.")
    else:
        found = side_by_side(lambda: store.offers.latest(None), exchange)
    behind = why_behind(store) if has_catalog else None
    wanted = (row for row in _counting(found, counts) if is_undercut(row) or not only_undercut)
    rows = sorted_on_disk(wanted, _widest_gap_first)
    if output and output.format.is_json and not each_offer:
        output.write(rows, COLUMNS)
    elif each_offer or not has_catalog:
        by_offer = (one for row in rows for one in flat_offers(row))
        output.write(by_offer, COLUMNS_BY_OFFER) if output else _print_offers(by_offer)
    elif output:
        output.write(map(flat_product, rows), COLUMNS)
    else:
        _print_products(rows)
    for words in filter(None, [*_summary(counts, has_catalog), behind]):
        say(words)


def _counting(rows: Iterable[Row], counts: Counter[str]) -> Iterator[Row]:
    for row in rows:
        counts.update(
            products=1, undercut=int(is_undercut(row)), unmatched=int(not row["offers"]), review=row["in_review"]
        )
        counts.update(one["left_out"] for one in row["competitors"] if one["left_out"])
        yield row


def _summary(counts: Counter[str], has_catalog: bool) -> Iterator[str]:
    if has_catalog:
        unmatched = f" No offer matches {counts['unmatched']}." * bool(counts["unmatched"])
        yield f"A competitor is cheaper for {counts['undercut']} of {counts['products']} products.{unmatched}"
    else:
        yield f"Products that several shops have by one code: {counts['products']}."
        yield "To compare with your own prices, and by words too, use `evercrawl catalog apply FILE`."
    if counts["review"]:
        yield f"Doubtful matches do not count. `evercrawl matches --status review` shows the {counts['review']}."
    for reason, advice in _ADVICE.items():
        if counts[reason]:
            yield f"{counts[reason]} of the prices {'is' if counts[reason] == 1 else 'are'} left out {advice}."


def _widest_gap_first(row: Row) -> str:
    gap = row["gap_percent"]
    return (
        f"{int(gap is None)}{int(not row['offers'])} {1e12 - min(gap or 0, 1e11):016.2f} {in_natural_order(row['id'])}"
    )


def _print_products(rows: Iterable[Row]) -> None:
    def cells(row: Row) -> tuple[object, ...]:
        lowest, gap = row["lowest"] or {}, None if row["gap_percent"] is None else f"{row['gap_percent']:+.1f}%"
        found = lowest.get("price"), lowest.get("site"), _age(lowest.get("fetched_at"))
        return *_own_cells(row), *found, gap, row["rank"], row["offers"], row["note"]

    headings = ("ID", "NAME", "PRICE", "CURRENCY", "LOWEST", "AT", "AGE", "GAP", "RANK", "OFFERS", "NOTE")
    print_table(headings, map(cells, rows), right=("PRICE", "LOWEST", "AGE", "GAP", "RANK", "OFFERS"))


def _print_offers(rows: Iterable[Row]) -> None:
    def cells(row: Row) -> tuple[object, ...]:
        one = {name.removeprefix("competitor_"): value for name, value in row.items() if name not in OWN}
        if not one:
            return *_own_cells(row), *[None] * 5
        notes = ["without tax"] * one["without_tax"] + [f"left out: {one['left_out']}"] * bool(one["left_out"])
        notes += [f"{one['price']} {row['currency']}"] * (one["price"] not in (None, one["shop_price"]))
        price = f"{one['shop_price'] or ''} {one['shop_currency'] or ''}".strip()
        told = _age(one["fetched_at"]), shortened(one["name"]), "; ".join(notes).replace("_", " ")
        return *_own_cells(row), price, one["site"], *told

    headings = ("ID", "NAME", "PRICE", "CURRENCY", "THEIRS", "AT", "AGE", "OFFER", "NOTE")
    print_table(headings, map(cells, rows), right=("PRICE", "THEIRS", "AGE"))


def _own_cells(row: Row) -> tuple[object, ...]:
    return row["id"], shortened(row["name"]), row["price"], row["currency"]


def _age(fetched_at: str | None) -> str | None:
    if fetched_at is None:
        return None
    minutes = max(int((datetime.now(UTC) - datetime.fromisoformat(fetched_at)).total_seconds() // 60), 0)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h" if minutes < 2880 else f"{minutes // 1440} d"
