"""Cleans the texts and codes that a page holds. Each function gives None for what it cannot vouch for."""

import html
import re
from decimal import Decimal

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term

MAX_TEXT = 500
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"(n\s?[/.]?\s?[ad]\.?|none|null|nil|undefined|unknown|false|tbd|sku|[\W0_]*|.*\{\{.*)", re.I)
_CODE_LABEL = re.compile(r"(sku|mpn|ref|isbn|ean|gtin|upc)\s*[:#]\s*", re.I)
_AVAILABILITY = {
    **dict.fromkeys(
        ("instock", "limitedavailability", "onlineonly", "instoreonly", "available", "lowstock", "madetoorder"),
        Availability.IN_STOCK,
    ),
    **dict.fromkeys(("outofstock", "soldout", "oos", "unavailable", "notavailable"), Availability.OUT_OF_STOCK),
    **dict.fromkeys(("preorder", "presale"), Availability.PREORDER),
    **dict.fromkeys(("backorder", "onbackorder", "availablefororder"), Availability.BACKORDER),
    "discontinued": Availability.DISCONTINUED,
}
_CONDITIONS = (Term.REFURBISHED, Term.DAMAGED, Term.USED, Term.NEW)


def clean_text(value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        return None
    text = str(value).strip()[: MAX_TEXT * 8]
    if "&" in text:
        text = html.unescape(text)
    return " ".join(_CONTROLS.sub(" ", text).split())[:MAX_TEXT] or None


def clean_code(value: object) -> str | None:
    """A SKU or a part number. What shops type where they have none is none."""
    text = clean_text(value) or ""
    if label := _CODE_LABEL.match(text):
        text = text[label.end() :]
    return None if len(text) > 100 or _PLACEHOLDER.fullmatch(text) else text


def clean_gtin(value: object) -> str | None:
    code = re.sub(r"[\s-]", "", clean_code(value) or "")
    return code if re.fullmatch(r"[0-9]{8,14}|[0-9]{9}[Xx]", code) else None


def clean_availability(value: object) -> Availability | None:
    if isinstance(value, bool):
        return Availability.IN_STOCK if value else Availability.OUT_OF_STOCK
    return _AVAILABILITY.get(re.sub(r"[^a-z]", "", last_part(value)))


def clean_condition(value: object) -> str | None:
    text = clean_text(value) or ""
    words = said(last_part(text).removesuffix("condition") if "Condition" in text or "//" in text else text)
    return next((str(term) for term in _CONDITIONS if words.has(term)), None)


def last_part(value: object) -> str:
    """Of a vocabulary's term, however its prefix is spelt."""
    return re.split(r"[/:#]", (clean_text(value) or "").rstrip("/"))[-1].lower()
