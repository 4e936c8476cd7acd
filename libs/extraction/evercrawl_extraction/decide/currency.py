"""Names the currency where the page or the seed leaves no doubt."""

import re
from collections.abc import Iterator
from itertools import islice

from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Evidence, Flag, Variant
from evercrawl_extraction.money import clean_currency, currencies_of

_IN_SCRIPTS = re.compile(r"""urrency(?:_?[cC]ode|Iso)?\\?["']?\s*[:=]\s*(?:\{"active":)?\\?["']([A-Z]{3})\\?["']""")
_STATED = re.compile(r"(?i:prices?|preços|precios|preise|prix)(?: [a-zé]+){0,3} (?:in|em|en) ([A-Z]{3})\b")
MAX_SWITCH_ITEMS = 40


def settle_currency(
    variants: list[Variant], shown: Variant, document: Document, text: str, expected: str | None
) -> None:
    sign = shown["currency_symbol"] or ""
    possible = currencies_of(sign)
    if len(possible) == 1 and shown["currency"] not in (None, *possible) and shown["price"]:
        shown.flag(Flag.MARKUP_DISAGREES)
        shown.drop("currency")
    found = None
    if any(variant["price"] and not variant["currency"] for variant in variants) or sign:
        found = _currency(shown, possible, document, text, expected)
    for variant in variants:
        if found:
            variant.fill(found[1], currency=found[0])
        variant.fill_from(shown, "currency_symbol")
        if expected and variant["currency"] not in (None, expected):
            variant.flag(Flag.UNEXPECTED_CURRENCY)


def _currency(
    shown: Variant, possible: frozenset[str], document: Document, text: str, expected: str | None
) -> tuple[str, Evidence] | None:
    if shown["currency"]:
        return shown["currency"], shown.evidence["currency"]
    if len(possible) == 1:
        return next(iter(possible)), Evidence("page", f"the sign {shown['currency_symbol']!r}")
    tagged = {clean_currency(value) for name, value in document.meta.items() if name.endswith("currency")}
    scripted = (code for _, script in document.scripts for code in _IN_SCRIPTS.findall(script))
    switch = _in_a_switch(shown["currency_symbol"] or "", text)
    places = (
        (tagged, "a meta tag"),
        (_STATED.findall(text), "its text"),
        (scripted, "its scripts"),
        (switch, "its switch"),
    )
    for codes, where in places:
        fitting = {code for code in codes if code and currencies_of(code) and (code in possible or not possible)}
        if len(fitting) == 1:
            return fitting.pop(), Evidence("page", f"the one currency in {where} that fits")
    if expected and (expected in possible or not possible):
        return expected, Evidence("seed")
    return None


def _in_a_switch(sign: str, text: str) -> Iterator[str | None]:
    """Its items pair a sign with a name or a code, as "$ US Dollar" does. One that pairs it twice settles nothing."""
    own = re.escape(sign)
    items = re.finditer(
        rf"^{own}[ \n(–-]+([^\d\n()]{{3,30}})\)?$|^([^\d\n()]{{3,30}}?)[ (–-]+{own}\)?$", text, re.MULTILINE
    )
    for item in islice(items, MAX_SWITCH_ITEMS) if sign else ():
        yield clean_currency(item[1] or item[2])
