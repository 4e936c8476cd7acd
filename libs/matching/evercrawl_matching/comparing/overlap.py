"""Which of one item's words and codes the other item has too, however it spells them."""

from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import extractOne

from evercrawl_matching.reading.description import NOTHING, Description

SHORTEST_PART = 3
SHORTEST_MISSPELLING = 4
ALIKE = 0.8


@dataclass(slots=True)
class Overlap:
    """One item, seen from the other."""

    words: list[str]  # that the other lacks
    numbers: list[str]  # that the other lacks
    codes: list[str]  # that the other lacks
    shared_code: str  # the longest
    guesses: list[str]  # words that count as shared only as abbreviations or misspellings


def overlap(one: Description, other: Description) -> Overlap:
    explained, codes, shared_code = set[str](), [], ""
    for text, parts, _ in one.codes:
        if spells(other, text):
            explained.update(parts)
            shared_code = max(shared_code, text, key=len)
        else:
            codes.append(text)
    if one.mpn and len(one.mpn) > len(shared_code) and spells(other, one.mpn):
        shared_code = one.mpn
    for start, end, (kind, name) in one.meanings:
        if name in other.traits.get(kind, NOTHING):
            explained.update(one.words[start:end])

    words, numbers, guesses, known = [], [], [], other.known
    spare: list[str] | None = None
    for word in one.telling:
        if word in known or word in explained:
            continue
        if word[0].isdecimal():
            if not (len(word) > SHORTEST_PART and spells(other, word)):
                numbers.append(word)
        elif not ((len(word) > SHORTEST_PART or word[0] > "\u3000") and word in other.joined):
            if spare is None:
                spare = [its for its in other.telling if its not in one.known and not its[0].isdecimal()]
            if spare and _resembles_any(word, spare, one, other):
                guesses.append(word)
            else:
                words.append(word)
    return Overlap(words, numbers, codes, shared_code, guesses)


def spells(item: Description, code: str) -> bool:
    """Whether whole words of the item make up the code. A long code may lack the letters that end the item's."""
    start = item.joined.find(code)
    if start < 0:
        return False
    borders = {0, *accumulate(map(len, item.spelled))}
    is_long = len(code) > 5
    while start >= 0:
        starts_well = start in borders or (is_long and code[0].isalpha())
        if starts_well and (start + len(code) in borders or (is_long and code[-1].isalpha())):
            return True
        start = item.joined.find(code, start + 1)
    return False


def _resembles_any(word: str, others: list[str], owner: Description, their_owner: Description) -> bool:
    for other in others:
        if other[0] == word[0] and (other.startswith(word) or word.startswith(other)):
            shortest = min(len(word), len(other))
            # Abjads write no vowels, so two letters say as much as three do elsewhere.
            if shortest >= SHORTEST_PART or (shortest == 2 and not word.isascii()):
                return True
            if f"{word}." in owner.item.name.lower() or f"{other}." in their_owner.item.name.lower():
                return True
        if word[:2] == other[:2] and not word.isascii() and _are_inflections(word, other):
            return True
        if len(other) > len(word) > 1 and word in other and other in owner.joined:  # "zone alarm" and "zonealarm"
            return True
    if len(word) < (SHORTEST_MISSPELLING if word.isascii() else SHORTEST_PART):
        return False
    return extractOne(word, others, scorer=Indel.normalized_similarity, score_cutoff=ALIKE) is not None


def _are_inflections(one: str, other: str) -> bool:
    """Whether only their short endings differ."""
    stem = Prefix.similarity(one, other)
    return stem >= max(SHORTEST_PART, min(len(one), len(other)) - 1, max(len(one), len(other)) - 2)
