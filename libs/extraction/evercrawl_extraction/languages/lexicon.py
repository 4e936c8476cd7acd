"""Finds the known phrases in a short text. All languages apply at once, since pages misname theirs and mix them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from evercrawl_extraction.languages.files import LANGUAGES, TABLES, phrases_in
from evercrawl_extraction.languages.terms import Term

MAX_REMEMBERED = 20_000  # most short texts are their shop's template
MAX_CHARACTERS = 200
UNSPACED = "\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese and Korean
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u093c"  # accents and vowel points, which shops may omit
_WORD = rf"[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{_MARKS}\u0900-\u0963])+"
_TOKEN = re.compile(rf"(?:[1-9]\d?(?:[.,]\d+)? ?%|%\d+)|({_WORD}|\d+(?:[.,]\d+)*|[/+#?&≈№])")
_PHRASE_TOKEN = re.compile(rf"({_WORD}|[0/+#?&≈])(\*?)")
_MARK = re.compile(f"[{_MARKS}]")
_NUMBER = "#"


class Hit(NamedTuple):
    term: Term
    before: int  # tokens of the text
    after: int
    start: int  # characters
    end: int


class Said(NamedTuple):
    """What a text says. A phrase within a longer one does not count, so "not in stock" does not say "in stock"."""

    hits: tuple[Hit, ...]
    terms: frozenset[Term]
    unknown: int  # letters in no phrase

    def has(self, *terms: Term) -> bool:
        return not self.terms.isdisjoint(terms)

    def opens(self, *terms: Term, reach: int = 0) -> Hit | None:
        """`reach` is how many tokens may come first."""
        if self.terms.isdisjoint(terms):
            return None
        return next((hit for hit in self.hits if hit.term in terms and hit.before <= reach), None)

    def closes(self, *terms: Term, reach: int = 0) -> Hit | None:
        if self.terms.isdisjoint(terms):
            return None
        return next((hit for hit in reversed(self.hits) if hit.term in terms and hit.after <= reach), None)

    def is_just(self, *terms: Term) -> bool:
        return any(hit.term in terms and not hit.before and not hit.after for hit in self.hits)


@lru_cache(MAX_REMEMBERED)
def said(text: str) -> Said:
    tokens = [token for token in _TOKEN.finditer(text, 0, MAX_CHARACTERS) if token[1]]
    keys = [_keys(token[1]) for token in tokens]
    hits: list[Hit] = []
    unknown = covered = 0
    for first, token in enumerate(tokens):
        terms, stop = _longest_phrase(keys, first) if keys[first] else ([], 0)
        if stop > covered:
            covered = stop
            hits += (Hit(term, first, len(tokens) - stop, token.start(), tokens[stop - 1].end()) for term in terms)
        elif first >= covered and token[1].isalpha():
            unknown += len(token[1]) + (token[1] > "\u3000")
    return Said(tuple(hits), frozenset(hit.term for hit in hits), unknown)


def opens_with(*terms: Term) -> Callable[[str], bool]:
    """A quick test of whether a short text's first word can begin one of these. Menus repeat, and words do more."""
    firsts = {key for term in terms for key in _FIRST_KEYS[term]}

    @lru_cache(MAX_REMEMBERED)
    def test_word(word: str) -> bool:
        token = _TOKEN.search(word)
        return bool(token and token[1]) and not firsts.isdisjoint(_keys(token[1]))  # type: ignore[index]

    return lru_cache(MAX_REMEMBERED)(lambda text: test_word(text.lstrip("+-•·*( ").partition(" ")[0]))


def _longest_phrase(keys: list[tuple[str, ...]], first: int) -> tuple[list[Term], int]:
    nodes, found = [_TRIE], ([], 0)  # type: tuple[list[dict[str, Any]], tuple[list[Term], int]]
    for position in range(first, len(keys)):
        if not (nodes := [node[key] for node in nodes for key in keys[position] if key in node]):
            break
        if terms := [term for node in nodes for term in node.get("", ())]:
            found = terms, position + 1
    return found


@lru_cache(MAX_REMEMBERED)
def _keys(token: str) -> tuple[str, ...]:
    """Those under which some phrase has this word, or a stem of it."""
    if token[0].isdecimal():
        return ("0", _NUMBER) if token == "0" else (_NUMBER,)
    word = _folded("no" if token == "#" else token)
    return tuple(key for key in (word, *(f"{word[:length]}*" for length in range(3, len(word) + 1))) if key in _KEYS)


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return _MARK.sub("", unicodedata.normalize("NFKD", word.casefold())).replace("ı", "i")


def _add(term: Term, phrase: str) -> None:
    keys, node = [_folded(word) + star for word, star in _PHRASE_TOKEN.findall(phrase)], _TRIE
    for key in keys:
        node = node.setdefault(key, {})
    node.setdefault("", {})[term] = None
    _KEYS.update(keys)
    _FIRST_KEYS[term].add(keys[0])


_TRIE: dict[str, Any] = {}
_KEYS: set[str] = set()
_FIRST_KEYS: dict[Term, set[str]] = {term: set() for term in Term}
for _language in LANGUAGES.values():
    for _name in sorted(_language.keys() - TABLES):
        for _phrase in phrases_in(_language[_name]):
            _add(Term(_name), _phrase)
