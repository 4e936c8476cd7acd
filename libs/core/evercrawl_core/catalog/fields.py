"""Cleans each field of a product but its price. A cleaner raises ValueError with words that follow the value."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Real

from evercrawl_core.catalog.keys import plain_key
from evercrawl_core.contracts.records.offers import Quantity
from evercrawl_core.seeds.fields import clean_site
from evercrawl_core.web.barcodes import gtin_14

MAX_CODE = 200
MAX_NAME = 1000
MAX_OPTIONS = 50
EXACT_IN_A_FLOAT = 10**15
_KEPT_AS_TEXT = re.compile(r"""'([0-9][0-9.,Ee+X-]*)|="([^"]*)\"""")  # how exports keep a spreadsheet's hands off
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]{1,3}|[0-9][.,][0-9]+E[12][0-9]", re.IGNORECASE)
# A spreadsheet shows six digits of a number of twelve or more, and saves what it shows.
_ROUNDED = re.compile(r"(?![0-9]{2}0+$)[1-9][0-9]{5}0{6,}")
_RESTORE = "import the original file with this column as text, since formatting it now brings no digit back"
_CONDITIONS = {
    word: condition
    for condition, words in {
        "new": "new brandnew newwithtags newinbox neu neuf nuevo novo nuovo nieuw nowy",
        "used": "used secondhand preowned likenew openbox good verygood gebraucht occasion usado usato gebruikt",
        "refurbished": "refurbished renewed reconditioned generaluberholt reconditionne reacondicionado",
        "damaged": "damaged defective forparts defekt",
    }.items()
    for word in words.split()
}


class RoundedCodeError(ValueError):
    """Its last digits are zeros, as if a spreadsheet had lost them."""


def clean_words(value: object, limit: int = MAX_NAME) -> str:
    text = " ".join((value if isinstance(value, str) else _digits(value)).split())
    if len(text) > limit:
        raise ValueError(f"has {len(text)} characters; shorten it to {limit}")
    if not text.isprintable():
        text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "", text)
    return text


def clean_code(value: object) -> str:
    """An id, a part number or a barcode."""
    text = clean_words(value, MAX_CODE)
    kept = _KEPT_AS_TEXT.fullmatch(text)
    code = (kept[1] or kept[2]) if kept else text
    if _SCIENTIFIC.fullmatch(code):
        raise ValueError(f"is a long number that a spreadsheet cut short; {_RESTORE}")
    if not kept and _ROUNDED.fullmatch(code):
        raise RoundedCodeError(f"looks rounded by a spreadsheet; {_RESTORE}. If it is right, write it as '{code}")
    if not code or not code.isprintable():
        raise ValueError("is empty, or holds an invisible character; type it again")
    return code


def clean_gtin(value: object) -> str:
    """One with a wrong check digit is kept, and matching ignores it. Of several, the first valid one counts."""
    code = clean_code(value[0] if isinstance(value, list) and value else value)
    if code.isdecimal():
        return code
    code = re.sub(r"(?<=[0-9])[.,]00?$", "", code)  # a column of floats
    whole = re.sub(r"[\s.,'’-]", "", code)
    valid = next(filter(gtin_14, (whole, *re.findall(r"[0-9]{8,14}", code))), code)
    return clean_code(valid) if valid.isdecimal() else valid


def clean_condition(value: object) -> str:
    word = plain_key(clean_words(value).rpartition("/")[2]).removesuffix("condition")
    if word not in _CONDITIONS:
        raise ValueError("is not a condition; write new, used, refurbished or damaged")
    return _CONDITIONS[word]


def clean_shop(value: object) -> str:
    return _site(clean_words(value))


@lru_cache(maxsize=4096)
def _site(text: str) -> str:
    """An address becomes the site that a crawl of it has. A shop's name stays as it is."""
    try:
        return clean_site(text) if "." in text or "://" in text else text
    except ValueError:
        return text


def clean_options(value: object) -> dict[str, str]:
    options = _from_json(value)
    if isinstance(options, str):
        options = {"option": options}
    if not isinstance(options, Mapping) or len(options) > MAX_OPTIONS:
        raise ValueError(f'is not an object such as {{"Size": "XL"}}; write one, of at most {MAX_OPTIONS} options')
    return {clean_words(name): clean_words(text) for name, text in options.items() if text not in (None, "")}


def clean_quantity(value: object) -> Quantity | None:
    """A plain number under this name is the stock, which says nothing about the product."""
    size = _from_json(value)
    if not isinstance(size, Mapping):
        return None
    try:
        amount, count = Decimal(str(size["amount"])), int(size.get("count") or 1)
        if Decimal("1e-6") <= amount < 10**12 and 0 < count < 10**9:
            return Quantity(Decimal(f"{amount.normalize():f}"), clean_words(size["unit"], MAX_CODE), count)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        pass
    raise ValueError('is not a size; write one such as {"amount": "330", "unit": "ml", "count": 6}')


def _digits(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise ValueError("is not text; write it as text")
    number = Decimal(str(value))
    if not number.is_finite() or (isinstance(value, float) and abs(value) >= EXACT_IN_A_FLOAT):
        raise ValueError("is too long to be exact as a number; write it as text")
    return str(int(number)) if number.adjusted() < MAX_CODE and number == int(number) else str(number)


def _from_json(value: object) -> object:
    """A table's cell holds an object as JSON."""
    if not isinstance(value, str) or not value.startswith("{"):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError("is not valid JSON; mend it, or leave it empty") from None
