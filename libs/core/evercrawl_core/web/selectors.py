"""A shop's own rules: a CSS selector or an XPath for a field."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parsel import Selector

RULE_FIELDS = (
    *("name", "brand", "sku", "gtin", "mpn", "price", "regular_price", "currency", "availability"),
    *("seller", "condition"),
)
MAX_SELECTOR_LENGTH = 1000
MAX_NESTING = 6  # of conditions. Each level multiplies the time that even an empty page takes
_TEXTS = re.compile(r"\"[^\"]*\"|'[^']*'")
_XPATH = re.compile(r"\.{0,2}/|\(|[\w-]+\(|(descendant|child|self)[\w-]*::")
_CALL = re.compile(r"(?<![\w:.-])([a-zA-Z][\w:-]*)\s*\(")


def parse_page(html: str) -> "Selector":
    from parsel import Selector  # most shops have no rules, and need not load lxml

    return Selector(body=html.encode(errors="replace") or b" ", type="html")


def select(page: "Selector", rule: str) -> "list[Selector]":
    """Raises ValueError for an XPath that fails only on this page."""
    return list(page.xpath(_as_xpath(rule)))


def elements_of(page: "Selector", rule: str) -> "list[Selector]":
    """The elements that hold what it matches. Empty for an XPath that computes a value."""
    try:
        return list(page.xpath(f"({_as_xpath(rule)})/ancestor-or-self::*[1]"))
    except ValueError:
        return []


def check_selector(rule: str) -> str:
    """Raises ValueError, with the cause."""
    if len(rule) > MAX_SELECTOR_LENGTH or not rule.isprintable():
        raise ValueError(f"must be one line of at most {MAX_SELECTOR_LENGTH} characters")
    xpath, page = _as_xpath(rule), parse_page("<p>")
    code = _TEXTS.sub(" ", xpath)
    if max(accumulate((mark == "[") - (mark == "]") for mark in code), default=0) > MAX_NESTING:
        raise ValueError(f"may have at most {MAX_NESTING} conditions inside each other")
    try:
        page.xpath(xpath)
    except ValueError as error:
        raise ValueError(f"is not a valid XPath: {_cause(error)}") from None
    # lxml looks a name up only when a page makes it evaluate that part.
    for name in _CALL.findall(code.replace("::", " ")):
        try:
            page.xpath(f"{name}()")
        except ValueError as error:
            if re.search("Unregistered|Undefined", str(error)) and name not in ("and", "or", "div", "mod"):
                raise ValueError(f"is not a valid XPath: {name}() is no function of XPath 1.0") from None
    return rule


@lru_cache(maxsize=10_000)
def _as_xpath(rule: str) -> str:
    from cssselect import SelectorError
    from parsel import css2xpath

    kind, _, rest = rule.partition(":")
    if kind == "xpath" or (kind != "css" and _XPATH.match(rule)):
        return rest if kind == "xpath" else rule
    try:
        return css2xpath(rest if kind == "css" else rule)
    except (SelectorError, RecursionError) as error:
        raise ValueError(f"is not a valid CSS selector: {error}") from None


def _cause(error: ValueError) -> str:
    return str(error).removeprefix("XPath error: ").partition(" in ")[0]
