"""Cleans the values that markup holds. Each function gives None for what it cannot vouch for."""

import html
import re
from decimal import Decimal

from price_parser import Price

from evercrawl_core.records import Availability

MAX_TEXT = 500
MAX_AMOUNT = Decimal(10) ** 15
_NUMBER = re.compile(r"\d(?:[\d.,'’\s]*\d)?")
_AVAILABILITY = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly"), Availability.IN_STOCK),
    **dict.fromkeys(("outofstock", "soldout", "oos"), Availability.OUT_OF_STOCK),
    **dict.fromkeys(("preorder", "presale"), Availability.PREORDER),
    **dict.fromkeys(("backorder", "availablefororder"), Availability.BACKORDER),
    "discontinued": Availability.DISCONTINUED,
}


def clean_text(value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        return None
    text = html.unescape(str(value).strip()[: MAX_TEXT * 8]).encode(errors="replace").decode()
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())[:MAX_TEXT] or None


def clean_amount(value: object) -> Decimal | None:
    text = clean_text(value) or ""
    if isinstance(value, Decimal):
        amount: Decimal | None = value
    elif re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII):
        amount = Decimal(text)  # schema.org's own format
    elif len(_NUMBER.findall(text)) == 1 and not text.startswith("-"):
        amount = Price.fromstring(text).amount
    else:
        return None
    if amount is None or not 0 < amount < MAX_AMOUNT:
        return None
    if int(amount.as_tuple().exponent) < -2:  # padding, or the noise of a float
        short = round(amount, 6)
        amount = round(short, 2) if short == round(short, 2) else short.normalize()
    return amount or None


def clean_currency(value: object) -> str | None:
    text = (clean_text(value) or "").upper()
    return text if re.fullmatch(r"[A-Z]{3}", text) else None


def clean_availability(value: object) -> Availability | None:
    last_part = re.split(r"[/:]", (clean_text(value) or "").rstrip("/"))[-1]
    return _AVAILABILITY.get(re.sub(r"[^a-z]", "", last_part.lower()))
