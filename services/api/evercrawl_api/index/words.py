"""How text is folded for searching and sorting."""

import re
import unicodedata
from itertools import pairwise

GRAM = 3
SYMBOLS = "$+<=>^`|~"  # those of ASCII, which unlike punctuation are kept
MAX_SORTED = 80
_FIRST_IDEOGRAPH = "\u2e80"
# Accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic. Other marks make other letters.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]")
_JOINED_WORDS = re.compile(r"(?<=[^\W\d_]{3})[^\w\s](?=[^\W\d_]{3})")
_NUMBER = re.compile(r"[0-9]+")


class _Folding(dict[int, str]):
    """For `str.translate`. It drops punctuation and invisible characters."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = " " if character.isspace() else character * (unicodedata.category(character)[0] not in "PC")
        return self[code]


_STROKED = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ς": "σ"}
_FOLDING = _Folding({ord(letter): plain for letter, plain in _STROKED.items()})


def _without_accents(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def searchable(*texts: str | None) -> str:
    """A word and the number beside it are also joined, so that "KET-001" finds "KET 001"."""
    words: list[str] = []
    for text in filter(None, texts):
        own = _without_accents(text).translate(_FOLDING).split()
        words += own
        words += [one + other for one, other in pairwise(own) if one[-1].isdigit() != other[0].isdigit()]
    return " ".join(dict.fromkeys(words))


def query_words(query: str) -> list[str]:
    """Each must occur in the searchable text. "Coca-Cola" is two, since a shop may write it either way."""
    return _JOINED_WORDS.sub(" ", _without_accents(query)).translate(_FOLDING).split()


def grams(words: str) -> str:
    """What the full-text index holds. They get shorter at a word's end, so that each letter starts one."""
    return " ".join({word[start : start + GRAM] for word in words.split() for start in range(len(word))})


def gram_query(words: list[str]) -> str:
    """It finds all texts that have these words, and a few more. Empty where the words are too short to be of use."""
    terms = {f'"{word[start : start + GRAM]}"' for word in words for start in range(len(word) - GRAM + 1)}
    short = {f'"{word}"*' for word in words if len(word) == 2 or (len(word) == 1 and word >= _FIRST_IDEOGRAPH)}
    return " ".join(sorted(terms or short))


def sortable(text: str) -> str | None:
    """Mug 2 comes before mug 10. None where there are no words."""
    words = " ".join(_without_accents(text[: 4 * MAX_SORTED]).translate(_FOLDING).split())
    return _NUMBER.sub(_with_length, words)[:MAX_SORTED] or None


def _with_length(number: re.Match[str]) -> str:
    digits = number[0].lstrip("0")
    return f"{len(digits):02}{digits}"
