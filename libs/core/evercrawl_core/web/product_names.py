"""Whether two texts name the same product."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_TITLE_SEPARATOR = re.compile(r"\s+[-–—:»·•/]\s+|\s*[|｜]\s*|:\s+|_")


@lru_cache(maxsize=256)
def words_of(text: str) -> frozenset[str]:
    """Chinese and Japanese count by the character."""
    return frozenset(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def likeness(one: str, other: str) -> float:
    """From 0 to 1. A name that lies wholly within a longer one gets over a half."""
    ours, theirs = words_of(one), words_of(other)
    shared = len(ours & theirs)
    return (shared / len(ours) + shared / len(theirs)) / 2 if shared else 0.0


def title_parts(title: str) -> list[str]:
    """A page's title also names its shop and section."""
    return [part for part in _TITLE_SEPARATOR.split(title) if part]
