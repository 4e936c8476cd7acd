"""Tells a product from its accessories, its imitations and its bundles."""

import re
from collections.abc import Iterator

from evercrawl_matching.comparing.models import LONG_CODE
from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import Description

_ADDITION = re.compile(r" \+ ?(?=\w)")
_OFTEN_INCLUDED = frozenset(["sd", "adapter", "adaptor"])
_NEVER_BUILT_IN = frozenset(["case", "protector", "pads", "bags", "heads", "refill", "part", "warranty"])


def made_for(product: Description, offer: Description) -> Iterator[str]:
    if _is_made_for(offer, product):
        yield "the offer is made for the product"
    if _is_made_for(product, offer):
        yield "the product is made for the offer"


def _is_made_for(one: Description, other: Description) -> bool:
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
    """The word that makes the one an accessory, where the other is none or another. "With case" does not."""
    if "accessory" not in one.traits:
        return None
    ours, theirs = _accessory_words(one), _accessory_words(other)
    if any(word in one.known or name in one.traits["accessory"] for word, name in theirs):
        return None
    for word, name in ours:
        if word in seen.words and (name in _NEVER_BUILT_IN or word in one.words[:2] or _is_brief(seen)):
            return None if _has_own_code(one, other, seen, word) else word
    return None


def is_bundle(one: Description, other: Description, seen: Overlap) -> bool:
    """Whether the one says that it holds more than the other does."""
    if not seen.words or "bundle" in other.traits:
        return False
    for start, _, (kind, name) in one.meanings:
        if kind == "bundle" and one.words[start] in seen.words:
            return name == "bundle" or len(seen.shared_code) < LONG_CODE - 1
    if "+" not in one.item.name or "+" in other.item.name:
        return False
    _, *additions = _ADDITION.split(one.item.name[:300].casefold(), maxsplit=1)
    return any(word in addition for addition in additions for word in seen.words if word not in _OFTEN_INCLUDED)


def _has_own_code(one: Description, other: Description, seen: Overlap, word: str) -> bool:
    """Whether the shared code is that of the thing itself, and not of what it is made for."""
    if len(seen.shared_code) < LONG_CODE or one.words[:1] != other.words[:1]:
        return False
    if "for" in other.traits.get("link-word", ()):  # so that is an accessory too
        return True
    after = "".join(one.words[one.words.index(word) + 1 :])
    is_adjective = word == "stand" and one.words[1:2] == (word,) and "link-word" not in one.traits  # "Stand-Mikrowelle"
    return is_adjective and after.endswith(seen.shared_code) and after != seen.shared_code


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
