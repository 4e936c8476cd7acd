"""Where in a page's source a price stands. Where that is in doubt, it gives no place rather than a wrong one."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from evercrawl_extraction.decide.shop_rules import MAX_MATCHES
from evercrawl_extraction.findings import Place
from evercrawl_rereading.source.elements import SPACE, Element, Elements
from evercrawl_rereading.source.excerpt import Excerpt, Span
from evercrawl_rereading.source.json_values import values_at

_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_STARTS, _ENDS = r"(?<!\d)(?<!\d[.,])", r"(?![.,]?\d)"
_GROUP, _POINT = r"[.,'’٬万]?", r"\D{0,3}"  # the cents may follow a sign, or stand in an element of their own


def span_of_place(source: str, place: Place) -> Span | None:
    if (element := Elements(source).by_selector(place.selector)) is None:
        return None
    code = element.attributes().get(place.attribute.lower()) if place.attribute else None
    if place.attribute and code is None:
        return None
    if place.pointer:
        return _in_json(code or element.code(), place.pointer, place.text)
    written = re.escape(SPACE.sub("", place.text))
    if code:
        return _only(_spans(code.replacing(SPACE), written))
    shown = element.shown()
    return _the_elements_own(element, _spans(shown, f"{_STARTS}{written}{_ENDS}") or _spans(shown, written))


def span_of_rule(source: str, rule: str, price: Decimal) -> Span | None:
    """The first match that holds a value gave the price."""
    pattern, named = _written_in_any_way(price), re.search(r"(?:::attr\(|/@)\s*([\w:-]+)[\s)]*$", rule)
    for element in Elements(source).by_rule(rule, MAX_MATCHES):
        attributes = element.attributes()
        name = named[1].lower() if named else "value" if element.name in ("input", "data") else "content"
        if name in attributes:
            span = _only(_amounts(attributes[name], pattern))
        elif element.name == "script":
            span = _only(_amounts(element.code(), pattern))
        else:
            span = _the_elements_own(element, _amounts(element.shown(), pattern))
        if span:
            return span
    return None


def _in_json(code: Excerpt, pointer: str, written: str) -> Span | None:
    """In a script with other code, the pointer starts at an object within. Two that fit equally are a doubt."""
    keys = [key.replace("~1", "/").replace("~0", "~").lower() for key in pointer.split("/")[1:]]
    for wanted in (keys, keys[-1:]):  # an application's state may have been put together from references
        found = [
            (depth, one) for depth, one in values_at(code, wanted) if _is_same(one.without_entities().text, written)
        ]
        if found:
            least = min(depth for depth, _ in found)
            return _only(one.in_source(0, len(one.text)) for depth, one in found if depth == least or wanted != keys)
    return None


def _is_same(value: str, written: str) -> bool:
    """A parser may have made 14.0 of 14.00."""
    value, written = SPACE.sub("", value), SPACE.sub("", written)
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(written):
        return Decimal(value) == Decimal(written)
    return bool(value) and value == written


def _written_in_any_way(price: Decimal) -> str:
    whole, _, cents = f"{price:f}".partition(".")
    fraction = f"{_POINT}{cents.rstrip('0')}0*" if cents.rstrip("0") else f"(?:{_POINT}0+(?!\\d))?"
    without_its_zero = f"|[.,]{cents.rstrip('0')}0*" if whole == "0" else ""
    return f"{_STARTS}(?:{_GROUP.join(whole)}{fraction}{without_its_zero}){_ENDS}"


def _amounts(text: Excerpt, pattern: str) -> list[Span]:
    return _spans(text.replacing(SPACE).replacing(_OTHER_DIGIT, lambda digit: str(unicodedata.digit(digit))), pattern)


def _spans(text: Excerpt, pattern: str) -> list[Span]:
    return [text.in_source(*found.span()) for found in re.finditer(pattern, text.text) if found[0]]


def _only(spans: Iterable[Span]) -> Span | None:
    found = list(spans)
    return found[0] if len(found) == 1 else None


def _the_elements_own(element: Element, spans: list[Span]) -> Span | None:
    """Its children may repeat the amount, as in a unit price."""
    return _only(spans) or next((span for span in spans if element.holds_directly(span[0])), None)
