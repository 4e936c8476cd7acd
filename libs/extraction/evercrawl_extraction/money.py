"""Numbers and currency signs, as shops in different countries write them."""

import re
from decimal import Decimal

from evercrawl_extraction.languages.signs import DECIMAL_COMMA, NO_DECIMALS, SEPARATORS, THREE_DECIMALS, sign_of
from evercrawl_extraction.values import clean_text

MAX_AMOUNT = Decimal(10) ** 15
AFTER_A_DIGIT = r"(?:\d{0,2}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d{1,2}(?!\d)|(?<=['’]\d{3})[.,]\d{3}(?!\d))?|\d*(?:[.,]\d+)*)"
NUMBER = rf"\d{AFTER_A_DIGIT}"
_LONE_NUMBER = re.compile(rf"([^\d-]{{0,20}}?)({NUMBER})\D{{0,20}}")
_BEFORE_CENTS = re.compile(r"(?:(?<![\w.,])[-–—]{1,2}\n?|(?<![^\s(:：$£€–—-]))[.,](\n?)\Z")
_WORD_BEFORE = re.compile(r"([^\s(:]+)\s?\Z")
_DIGITS = re.compile(NUMBER)
_SIGN_IN_TEXT = re.compile(r"[A-Za-z]{0,3} ?\$|(?:[^\W\d]+\.?)++|[^\w\s]")


def with_plain_separators(text: str) -> str:
    for mark, plain in SEPARATORS.items():
        text = text.replace(mark, plain)
    return text


def cents_start(text: str, start: int, end: int) -> int | None:
    """Where an amount such as ".99" or "-,99" begins, given its digits. None where no decimal point leads them."""
    found = _BEFORE_CENTS.search(text, max(start - 5, 0), start)
    if not found or not text[start:end].isdecimal():
        return None
    before = _WORD_BEFORE.search(text, max(found.start() - 8, 0), found.start())
    word = before[1] if before else ""
    if found[1] and not word.endswith(("$", "£", "€")):
        return None  # the full stop after a link
    is_abbreviation = found[0][0] == "." and word[-1:] not in "$£€" and sign_of(f"{word}.")  # "<b>Rs</b>.99"
    is_italian = word.endswith("€") and found[0][0] == "." and end - start > 2  # "€.125"
    return None if is_abbreviation or is_italian else found.start()


def read_number(text: str, currency: str | None = None) -> Decimal | None:
    """As a person would: three digits behind a lone separator are thousands."""
    text = re.sub(r"[ '’]", "", re.sub(r"['’](?=\d{3}([.,])\d{3}$)", r"\1", text))  # "1'299.900" marks millions
    if len(text) > 40:
        return None
    *groups, last = re.split(r"[.,]", text)
    separators = re.sub(r"\d", "", text)
    has_decimals = bool(groups) and (
        len(last) != 3
        or len(set(separators)) == 2
        or (len(groups) == 1 and (int(groups[0]) == 0 or len(groups[0]) > 3 or currency in THREE_DECIMALS))
    )
    whole = groups if has_decimals else [*groups, last]
    if len(whole) > 1:
        is_grouped = len(whole[0]) <= 3 and len(whole[-1]) == 3 and all(len(group) in (2, 3) for group in whole[1:])
        is_mixed = len(set(separators[: len(whole) - 1])) > 1
        has_one_mark_for_both = has_decimals and separators[-1] == separators[-2]
        if not is_grouped or is_mixed or has_one_mark_for_both:
            return None
    return _tidy(Decimal("".join(whole) + (f".{last}" if has_decimals else "")))


def clean_amount(value: object, currency: str | None = None) -> Decimal | None:
    """A price in markup or in a script, where a point is meant to be a decimal point."""
    if isinstance(value, Decimal):
        return _tidy(value)
    text = with_plain_separators(clean_text(value) or "")
    digits = _DIGITS.search(text)
    if digits and not text.startswith("-.") and (start := cents_start(text, *digits.span())) is not None:
        text = f"{text[:start]}0.{text[digits.start() :]}"
    if re.fullmatch(r"\d+\.\d+", text) and not (currency in NO_DECIMALS and may_be_thousands(text, currency)):
        return _tidy(Decimal(text))
    found = _LONE_NUMBER.fullmatch(text)
    return read_number(found[2], currency) if found else None


def may_be_thousands(value: object, currency: str | None) -> bool:
    """Such as "1.299", from a country where that is over a thousand."""
    is_local_habit = currency in DECIMAL_COMMA or currency in NO_DECIMALS
    return is_local_habit and isinstance(value, str) and bool(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()))


def from_cents(value: object, currency: str | None = None) -> Decimal | None:
    amount = clean_amount(value)
    if amount is None:
        return None
    return Decimal(int(amount) // 100) if currency in NO_DECIMALS and not amount % 100 else _tidy(amount.scaleb(-2))


def clean_currency(value: object) -> str | None:
    """A code, or a sign that only one currency has."""
    text = clean_text(value) or ""
    possible = currencies_of(text) or currencies_of(text.upper())
    return next(iter(possible)) if len(possible) == 1 else None


def currency_in(value: object) -> str | None:
    """Of a price that is written with its sign."""
    signs = _SIGN_IN_TEXT.findall(value[:40]) if isinstance(value, str) else []
    known = (sign for sign in map(sign_of, signs) if sign and len(sign.currencies) == 1)
    return next((min(sign.currencies) for sign in known), None)


def currencies_of(sign: str) -> frozenset[str]:
    return known.currencies if (known := sign_of(sign)) else frozenset()


def _tidy(amount: Decimal) -> Decimal | None:
    if not amount.is_finite() or not 0 < amount < MAX_AMOUNT:
        return None
    exponent = int(amount.as_tuple().exponent)
    if exponent > 0:
        return Decimal(int(amount))
    if exponent < -2:  # padding, or the noise of a float
        short = round(amount, 6)
        amount = round(short, 2) if short == round(short, 2) else short.normalize()
    return amount or None
