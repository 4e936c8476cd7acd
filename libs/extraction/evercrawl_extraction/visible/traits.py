"""What an element's class names and like attributes say of it."""

import re
from functools import lru_cache

from evercrawl_extraction.languages.files import CLASS_NAMES

PRICE, CURRENT, OLD, STRUCK, HIDDEN, ELSEWHERE, CHROME, TITLE, CENTS, DISABLED, CHOICE, SELECTED = (
    1 << bit for bit in range(12)
)
SAVING, SHIPPING, UNIT, INSTALMENT, PIX, MEMBER, COUPON, SUBSCRIPTION, NO_TAX, ADD_ON, BUY_BOX = (
    1 << bit for bit in range(12, 23)
)
WITH_TAX, LOWEST, LARGE, SMALL, CART, STOCK, GONE, CODE = (1 << bit for bit in range(23, 31))
_TRAIT_OF: dict[str, int] = {
    word: globals()[name.upper()] for name in CLASS_NAMES for word in CLASS_NAMES[name].split()
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDES = re.compile(
    r"(?:^| |--)(?:(?:a|aok|is|u|js|ng)-)?(?:hidden|hide|invisible|d-none|no[-_]?display|dis(?:play)?[-_]?none)(?: |$)"
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_DENIES = ("no", "not", "non", "has", "with", "without")
_TAG_TRAITS = {
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("nav", "footer"), ELSEWHERE),
    **dict.fromkeys(("header", "aside", "dialog"), CHROME),
    **dict.fromkeys(("h2", "h3", "h4", "big", "strong", "b"), LARGE),
    "small": SMALL,
    "ins": CURRENT,
    "sup": CENTS,
    "label": CHOICE,
}
_NAMING = (
    "class",
    "id",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-price-type",
    "data-qa",
    "data-automation",
    "data-hook",
)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(\d{1,3})p[xt]")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def of_element(tag: str, attributes: dict[str, str | None], striking_classes: frozenset[str]) -> int:
    found = _TAG_TRAITS.get(tag, 0)
    names = " ".join(filter(None, map(attributes.get, _NAMING)))[:500]
    if tag == "footer" and "product" in names:
        found = 0
    found |= traits_of(f"{tag} {names}" if "-" in tag else names)
    if style := attributes.get("style"):
        found |= HIDDEN * bool(_HIDING_STYLE.search(style)) | STRUCK * ("line-through" in style)
        if size := _FONT_SIZE.search(style):
            found |= LARGE * (int(size[1]) >= 18) | SMALL * (int(size[1]) <= 12)
    if "hidden" in attributes:
        found |= HIDDEN
    if "disabled" in attributes or attributes.get("aria-disabled") == "true":
        found |= DISABLED
    if "true" in map(attributes.get, ("aria-checked", "aria-selected", "aria-pressed", "aria-current")):
        found |= SELECTED
    if attributes.get("data-a-strike") or not striking_classes.isdisjoint(names.split()):
        found |= STRUCK
    return found


@lru_cache(maxsize=4096)
def traits_of(names: str) -> int:
    traits = HIDDEN if _HIDES.search(names) and not _SHOWN_WHEN_WIDE.search(names) else 0
    for name in names.split():
        if ":" in name:
            continue  # a utility class for one state, such as disabled:opacity-50
        last = ""
        for word in map(str.lower, _WORD.findall(name)):
            traits |= _TRAIT_OF.get(last + word, 0) | (0 if last in _DENIES else _TRAIT_OF.get(word, 0))
            last = word
    is_a_summary = traits & PRICE and "eview" in names  # a row that holds both the price and the stars
    return traits & ~ELSEWHERE if is_a_summary else traits
