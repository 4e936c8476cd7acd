"""Applies a shop's own rules, which win over the automatic result."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.selectors import parse_page, select
from evercrawl_extraction import values
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Evidence, Flag, Reading, Rejection, Variant
from evercrawl_extraction.money import clean_amount, clean_currency, currency_in
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import find_amounts, find_bare_amounts
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.stock import stock_in

MAX_MATCHES = 20
MAX_MATCH_NODES, MAX_MATCH_CHARACTERS = 2000, 20_000
_OF_THE_PRODUCT = ("name", "brand", "currency", "seller", "condition")
_OFTEN_ABSENT = "regular_price"


@dataclass(frozen=True)
class Match:
    value: Any
    evidence: Evidence
    is_alone: bool  # no other element gave another value
    sign: str = ""


@dataclass(frozen=True)
class Selected:
    text: str
    is_shown: bool  # to a visitor, unlike an attribute's value
    html: str


def select_by_rules(html: HtmlPage, rules: dict[str, str], reading: Reading) -> dict[str, list[Selected]]:
    """Keeps nothing of the rules' own tree, since a large page has no room for two."""
    if not rules:
        return {}
    page, selected = parse_page(html.text), {}
    for field, rule in rules.items():
        try:
            selected[field] = [_selected(one) for one in select(page, rule)[:MAX_MATCHES]]
        except ValueError as error:
            reading.rejections.append(Rejection(rule, "rule", str(error)))
    return selected


def match_rules(
    by_field: dict[str, list[Selected]], rules: dict[str, str], currency: str | None, reading: Reading
) -> dict[str, Match]:
    matches = {}
    for field, selected in by_field.items():
        rule = rules[field]
        found = [(one.text, *read) for one in selected if (read := _read(field, one, currency))[0]]
        if found:
            text, value, sign = found[0]
            is_alone = all(other == value for _, other, _ in found)
            matches[field] = Match(value, Evidence("rule", f"{rule} gave {text[:60]!r}"), is_alone, sign)
        else:
            cause = f"{selected[0].text[:60]!r} is no {field}" if selected else "it matches nothing"
            reading.rejections.append(Rejection(f"{field}: {rule}", "rule", cause))
    return matches


def apply_rules(
    rules: dict[str, str], matches: dict[str, Match], shown: Variant, variants: list[Variant], reading: Reading
) -> None:
    """A rule that finds nothing leaves the automatic value, and a flag."""
    for field, match in matches.items():
        for variant in variants if field in _OF_THE_PRODUCT else [shown]:
            variant.put(match.evidence, **{field: match.value})
    if "price" in matches:
        shown.put(matches["price"].evidence, currency_symbol=matches["price"].sign)
        shown.spot = None  # the rule names the place
        shown.unflag(Flag.MARKUP_DISAGREES, Flag.FROM_PRICE, Flag.WITHOUT_TAX)
    reading.rule_matches = list(matches)
    reading.rule_misses = [field for field in rules if field not in matches]
    if set(reading.rule_misses) - {_OFTEN_ABSENT}:
        shown.flag(Flag.RULE_MISSED)


def _text(selected: Any) -> str:
    root = selected.root
    if hasattr(root, "get"):
        written = root.get("content") or (root.get("value") if root.tag in ("input", "data") else None)
        return values.clean_text(written or selected.xpath("string()").get() or root.get("href")) or ""
    return values.clean_text(selected.get()) or ""


def _selected(selected: Any) -> Selected:
    text, is_element = _text(selected), hasattr(selected.root, "get")
    is_shown = (is_element and not selected.root.get("content") and selected.root.tag != "input") or getattr(
        selected.root, "is_text", False
    )
    inside = (
        "".join(selected.xpath(f"node()[position() <= {MAX_MATCH_NODES}]").getall())[:MAX_MATCH_CHARACTERS]
        if is_element and is_shown and selected.root.tag != "script"
        else escape(text)
    )
    return Selected(text, is_shown, inside)


def _read(field: str, selected: Selected, currency: str | None) -> tuple[Any, str]:
    text = selected.text
    if field not in ("price", "regular_price"):
        return _CLEANERS.get(field, values.clean_text)(text), ""
    if not selected.is_shown and (amount := clean_amount(text, currency)) and text.replace(".", "").isdigit():
        return amount, ""
    layout = Layout(Document(HtmlPage(f'<div class="price">{selected.html}</div>'), ""))
    everywhere = range(len(layout.pieces))
    amounts = find_amounts(layout, everywhere, currency) or find_bare_amounts(layout, everywhere, currency)
    if not amounts:
        return clean_amount(text, currency), ""
    # The element may hold both prices of a sale.
    is_struck = {one: bool(layout.box(one.first).traits_below(0) & traits.STRUCK) for one in amounts}
    fitting = next((one for one in amounts if is_struck[one] == (field == "regular_price")), amounts[0])
    return fitting.value, fitting.sign


_CLEANERS: dict[str, Callable[[str], Any]] = {
    "sku": values.clean_code,
    "mpn": values.clean_code,
    "gtin": values.clean_gtin,
    "condition": values.clean_condition,
    "currency": lambda text: clean_currency(text) or currency_in(text),
    "availability": lambda text: values.clean_availability(text) or stock_in(text),
}
