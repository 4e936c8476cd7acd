"""Tells a product from its accessories, its imitations and its bundles."""

import re

from evercrawl_matching.comparing.models import LONG_CODE
from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import Description

_ADDITION = re.compile(r" \+ ?(?=\w)")
_NEVER_BUILT_IN = frozenset(["case", "protector", "pads", "bags", "heads", "refill", "part", "warranty"])


def is_made_for(one: Description, other: Description) -> bool:
    """Whether the one names the other only after a "for" or a "compatible"."""
    for start, end, (kind, name) in one.meanings:
        if kind != "link-word" or name == "with" or name in other.traits.get(kind, ()):
            continue
        head = {word for word in one.words[:start] if word in one.telling}
        named_after = set(one.words[end:]).intersection(other.telling) - head
        if name == "compatible" and other.telling and other.telling[0] in named_after:
            return True
        shared = head & other.known
        is_named = len(named_after) > len(shared) and len(named_after) >= min(3, len(other.telling) / 2)
        if is_named and 2 * len(shared) < len(head) + (len(shared) == 1 and other.words[0] in shared):
            return True
    return False


def accessory_word(one: Description, other: Description, seen: Overlap) -> str | None:
    """The word that makes the one an accessory, where the other is none. "With case" does not."""
    if "accessory" not in one.traits or _accessory_words(other):
        return None
    for word, name in _accessory_words(one):
        if word in seen.words and (name in _NEVER_BUILT_IN or word in one.words[:2] or _is_brief(seen)):
            return word
    return None


def is_bundle(one: Description, other: Description, seen: Overlap) -> bool:
    """Whether the one says that it holds more than the other does."""
    if not seen.words or "bundle" in other.traits:
        return False
    for start, _, (kind, name) in one.meanings:
        if kind == "bundle" and one.words[start] in seen.words:
            return name == "bundle" or len(seen.shared_code) < LONG_CODE
    if "+" not in one.item.name or "+" in other.item.name:
        return False
    _, *additions = _ADDITION.split(one.item.name[:300].casefold(), maxsplit=1)
    return any(word in addition for addition in additions for word in seen.words)


def _is_brief(seen: Overlap) -> bool:
    """In a long list of features, a battery or a filter is a part of the product."""
    return len(seen.words) <= 3


def _accessory_words(item: Description) -> list[tuple[str, str]]:
    words = []
    for _, end, (kind, name) in item.meanings:
        if (kind, name) == ("link-word", "with"):
            break
        if kind == "accessory":
            words.append((item.words[end - 1], name))
    return words
