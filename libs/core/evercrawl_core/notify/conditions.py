"""Percentages, price limits and kinds, as people type them. Each cleaner raises ValueError, with the cause."""

import re
import unicodedata
from decimal import Decimal

from evercrawl_core.contracts.records.price_changes import ChangeKind
from evercrawl_core.web.currencies import CURRENCIES

OUT_OF_STOCK, IN_STOCK = "out_of_stock", "in_stock"
KINDS = [*(str(kind) for kind in ChangeKind if kind != ChangeKind.UNKNOWN), OUT_OF_STOCK, IN_STOCK]
_OTHER_NAMES = {"back_in_stock": IN_STOCK, "sold_out": OUT_OF_STOCK}
_SIGNS = {"€": "EUR", "£": "GBP", "R$": "BRL", "US$": "USD", "₹": "INR", "ZŁ": "PLN"}  # those of only one currency
_PERCENTAGE = re.compile(r"(?P<sign>[-−+]?) ?(?P<before>%?) ?(?P<number>\d{0,6}[.,]?\d{1,6}) ?(?P<after>%?)", re.ASCII)
_PRICE = re.compile(r"(?P<before>[^\d.,\s-]*) ?(?P<number>\d[\d.,' ]{0,24}?) ?(?P<after>[^\d.,\s-]*)", re.ASCII)
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,' ])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](\d+))?")


def clean_percentage(text: str, *, is_drop: bool) -> Decimal:
    if not (found := _PERCENTAGE.fullmatch(_plain(text))):
        raise ValueError("must be a percentage such as 10%")
    number = Decimal(found["number"].replace(",", "."))
    if found["sign"] and (found["sign"] == "+") == is_drop:
        raise ValueError("has the sign of the other direction; leave the sign out")
    if 0 < number < 1 and not (found["before"] or found["after"]):
        raise ValueError(f"is ambiguous; write {(number * 100).normalize():f}% or {number}%")
    if is_drop and number > 100:
        raise ValueError("is over 100%, and no price falls that far")
    return number


def clean_limit(text: str) -> str:
    """As "49.90 EUR", or as a bare number."""
    found = _PRICE.fullmatch(_plain(text).upper())
    if not found or (found["before"] and found["after"]):
        raise ValueError('must be a price such as 49.90 or "49.90 EUR"')
    written = found["before"] or found["after"]
    if (currency := _SIGNS.get(written, written)) and currency not in CURRENCIES:
        raise ValueError('needs its currency as an ISO 4217 code, such as "49.90 USD"')
    if not (amount := _amount(found["number"])):
        raise ValueError("must be above zero")
    return f"{amount:f} {currency}".strip()


def split_limit(limit: str) -> tuple[Decimal, str | None]:
    amount, _, currency = limit.partition(" ")
    return Decimal(amount), currency or None


def clean_kind(text: str) -> str:
    kind = re.sub(r"[ -]", "_", _plain(text).lower())
    if (kind := _OTHER_NAMES.get(kind, kind)) not in KINDS:
        raise ValueError(f"must be one of {', '.join(KINDS)}")
    return kind


def _amount(number: str) -> Decimal:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        raise ValueError("is ambiguous; write it with no thousands separator, or with two or four decimals")
    if grouped := _GROUPED.fullmatch(number):
        number = ".".join(filter(None, (grouped["whole"].replace(grouped["mark"], ""), grouped[3])))
    if not re.fullmatch(r"\d+([.,]\d+)?", number):
        raise ValueError("must be a price such as 49.90")
    return Decimal(number.replace(",", "."))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())
