"""Whether a competitor's price can be set against the user's own, and in which currency."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.web.currencies import CURRENCIES

Row = Mapping[str, Any]
_RATE = re.compile(r"\s*([A-Z]{3})\s*/\s*([A-Z]{3})\s*=\s*([0-9]{1,9}(?:[.,][0-9]{1,12})?)\s*")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


class LeftOut(StrEnum):
    """Why an offer's price does not count."""

    DOUBTFUL = auto()
    OWN_SHOP = auto()
    NOT_WATCHED = auto()
    DELISTED = auto()
    SOLD_OUT = auto()
    USED = auto()
    NO_PRICE = auto()
    FROM_PRICE = auto()
    STALE = auto()
    UNKNOWN_CURRENCY = auto()
    OTHER_CURRENCY = auto()


@dataclass(frozen=True)
class Exchange:
    rates: Mapping[str, Decimal]  # by such as USD/EUR
    crawled: Collection[str]  # all currencies that shops have priced in
    left_out: Mapping[str, str] = field(default_factory=dict)  # why, by site or by `market_key`

    def currency_of(self, product: Row) -> str | None:
        """A catalogue need not name it where no shop has another."""
        return product["currency"] or (next(iter(self.crawled)) if len(self.crawled) == 1 else None)

    def price_of(self, offer: Row, product: Row) -> Decimal | LeftOut:
        """In the product's currency."""
        by_shop = self.left_out.get(offer["site"]) or self.left_out.get(market_key(offer["site"], offer["market"]))
        if reason := by_shop or _why_left_out(offer, product):
            return LeftOut(reason)
        price, theirs, ours = Decimal(offer["price"]), offer["currency"], self.currency_of(product)
        if theirs is None or ours is None:
            return LeftOut.UNKNOWN_CURRENCY
        if theirs == ours:
            return price
        if rate := self.rates.get(f"{theirs}/{ours}"):
            return _rounded(price * rate)
        if rate := self.rates.get(f"{ours}/{theirs}"):
            return _rounded(price / rate)
        return LeftOut.OTHER_CURRENCY

    def undercuts(self, offer: Row, product: Row) -> bool:
        price = self.price_of(offer, product)
        return isinstance(price, Decimal) and bool(product["price"]) and price < Decimal(product["price"])


def market_key(site: str, market: str | None) -> str:
    return f"{site} {market or ''}"


def percent_between(old: Decimal, new: Decimal) -> float:
    return float(round((new - old) / old * 100, 2))


def clean_rates(texts: Collection[str]) -> dict[str, Decimal]:
    """From such as "USD/EUR=0.92". Raises ValueError with the cause."""
    rates: dict[str, Decimal] = {}
    for text in texts:
        if not (found := _RATE.fullmatch(text.upper())):
            raise ValueError(f"{text[:50]!r} is not a rate such as USD/EUR=0.92, for one USD in EUR")
        base, quote, number = found.groups()
        if unknown := {base, quote} - CURRENCIES:
            raise ValueError(f"{min(unknown)} is not the code of a currency")
        if _AMBIGUOUS.fullmatch(number):
            raise ValueError(f"{number} reads in two ways; write it with a point for decimals, and no other mark")
        if base == quote or not (rate := Decimal(number.replace(",", "."))):
            raise ValueError(f"{text!r} needs two currencies, and a rate above 0")
        if rates.keys() & {f"{base}/{quote}", f"{quote}/{base}"}:
            raise ValueError(f"there are two rates between {base} and {quote}")
        rates[f"{base}/{quote}"] = rate
    return rates


def _why_left_out(offer: Row, product: Row) -> LeftOut | None:
    if offer["delisted_at"]:
        return LeftOut.DELISTED
    if offer["availability"] in (Availability.OUT_OF_STOCK, Availability.DISCONTINUED):
        return LeftOut.SOLD_OUT
    if offer["condition"] not in (None, "new", product["condition"]):
        return LeftOut.USED
    if not Decimal(offer["price"] or 0):
        return LeftOut.NO_PRICE
    return next((flag for flag in (LeftOut.FROM_PRICE, LeftOut.STALE) if flag in offer["flags"]), None)


def _rounded(price: Decimal) -> Decimal:
    """To cents, but never to nothing."""
    return round(price, 2) or round(price, 6) or Decimal("0.000001")
