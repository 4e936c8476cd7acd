"""Reads a price as a person or a spreadsheet wrote it. Unlike a shop's page, a file can be mended, so none is guessed.

Each function raises ValueError with words that follow the value in a message.
"""

import re
import unicodedata
from decimal import Decimal
from numbers import Real

from evercrawl_core.catalog.signs import currencies_of

MAX_PRICE = 10**15
MAX_DECIMALS = 6
_NOT_A_PRICE = "is not a price; write one such as 1299.00, or leave it empty"
_PRICE = re.compile(r"([^\d.,]*|[^\d.,]+\. ?)([.,]?\d(?:[\d.,' ]*\d)?)(?:[.,][-–—]{1,2})?(\D*)")
_PLAIN = re.compile(r"[0-9]{1,15}(\.[0-9]{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9][.,]([0-9]+)[Ee]([+-]?[0-9]{1,2})")
_NUMBERS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ])(?:\d{{2,3}}\2)*\d{{3}})(?:[{mark}](\d+))?")
    for mark, other in (".,", ",.")
}
_NO_CENTS = frozenset("CLP ISK JPY KRW PYG VND".split())
_THOUSANDTHS = frozenset("BHD IQD JOD KWD LYD OMR TND".split())
_CENT = Decimal("0.01")


class AmbiguousPriceError(ValueError):
    """Such as "1.299". Other prices of its column may settle it."""


def split_price(value: object) -> tuple[str | Decimal, list[str]]:
    """The number, still as text if it was text, and the signs around it."""
    if isinstance(value, Decimal | Real) and not isinstance(value, bool):
        return Decimal(str(value)), []
    if not isinstance(value, str) or len(value) > 60:
        raise ValueError(_NOT_A_PRICE)
    if _PLAIN.fullmatch(value):
        return value, []
    text = " ".join(unicodedata.normalize("NFKC", re.sub("[\u200e\u200f]", "", value)).replace("’", "'").split())
    if (found := _SCIENTIFIC.fullmatch(text)) and len(found[1]) - int(found[2]) >= 2:  # it shows its cents
        return Decimal(text.replace(",", ".")), []
    if re.fullmatch(r"[\d.,]+[Ee][+-]?\d+", text):
        raise ValueError("has an exponent, and so may be rounded; format the column as a number, and save it again")
    if not (found := _PRICE.fullmatch(text)):
        raise ValueError(_NOT_A_PRICE)
    if re.search("[-−(]", found[1]):
        raise ValueError("is negative; write the price that buyers pay")
    signs = f"{found[1]} {found[3]}".split()
    if unknown := next((sign for sign in signs if not currencies_of(sign)), None):
        raise ValueError(f"has {unknown!r}, which is no currency; write a price such as 12.50 or 12.50 EUR")
    return found[2], signs


def decimal_mark_of(value: object) -> str | None:
    """Where the price can be read in only one way, and so shows how its column is written."""
    try:
        number = split_price(value)[0]
    except ValueError:
        return None
    marks = list(_readings(number)) if isinstance(number, str) else []
    return marks[0] if len(marks) == 1 else None


def amount_of(number: str | Decimal, currency: str | None, decimal_mark: str | None) -> Decimal | None:
    """None for 0, which is how shops' programs say that there is no price."""
    if isinstance(number, str):
        number = Decimal(number) if _PLAIN.fullmatch(number) else _read(number, currency, decimal_mark)
    if not number.is_finite() or not 0 <= number < MAX_PRICE:
        raise ValueError(f"is not from 0 to {MAX_PRICE:,}; write the price that buyers pay")
    # A spreadsheet keeps no trailing zeros, so 12.5 and 12.50 get one spelling.
    amount = round(number, MAX_DECIMALS)
    short = round(amount, 0) if currency in _NO_CENTS else amount.quantize(_CENT)
    return (short if short == amount else amount.normalize()) or None


def _read(number: str, currency: str | None, decimal_mark: str | None) -> Decimal:
    readings = _readings(number)
    if not readings:
        raise ValueError(_NOT_A_PRICE)
    small, large = min(readings.values()), max(readings.values())
    if small == large or currency in _NO_CENTS:
        return large
    if decimal_mark:
        return readings[decimal_mark]
    if currency in _THOUSANDTHS and "." in number:
        return small
    raise AmbiguousPriceError(f"may be {large} or a price with three decimals; write {large} or {small}0")


def _readings(number: str) -> dict[str, Decimal]:
    """By the decimal mark that each supposes."""
    found = ((mark, pattern.fullmatch(number)) for mark, pattern in _NUMBERS.items())
    return {mark: Decimal(re.sub(r"\D", "", one[1]) + f".{one[3] or ''}") for mark, one in found if one}
