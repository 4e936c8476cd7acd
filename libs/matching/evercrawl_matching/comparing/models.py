"""Conflicts between neighbours in a range: other numbers, codes and editions."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from rapidfuzz.distance import Indel, LCSseq

from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import NOTHING, Description

LONG_CODE = 6  # hardly any two products share one
SHORT_CODE = 4
ALIKE_CODES = 0.6

_NEVER_IDLE = frozenset(["Max", "Zero", "decaf", "alcohol-free", "tester"])
_PART_NUMBER = re.compile(r"[a-z]{2}\d{4}")  # "XT1926" is no XT edition
_GENERATIONS = frozenset("023456789")  # and the 0.0 of a beer
_GENERATION_WORDS = frozenset(["gen", "mark"])


def have_rival_numbers(product: Description, offer: Description, ours: Overlap, theirs: Overlap) -> bool:
    """Other numbers beside the same word, as in "iPhone 14" and "iPhone 15"."""
    if not (ours.numbers and theirs.numbers):
        return False
    places = _places(product, ours)
    return any(place in places and _are_rivals(places[place], one) for place, one in _places(offer, theirs).items())


def have_rival_codes(ours: Overlap, theirs: Overlap) -> bool:
    """Codes of one range that differ before their last letters, which may only say the colour or the market."""
    return any(_stem(one) not in other and _stem(other) not in one for one, other in _alike_codes(ours, theirs))


def code_doubt(product: Description, offer: Description, ours: Overlap, theirs: Overlap) -> str | None:
    if max(len(ours.shared_code), len(theirs.shared_code)) < LONG_CODE:
        if product.mpn and offer.mpn and product.mpn not in offer.mpn and offer.mpn not in product.mpn:
            return f"MPN differs: {product.mpn.upper()} and {offer.mpn.upper()}"
        for one, other in _alike_codes(ours, theirs):
            if LCSseq.similarity(one, other) < min(len(one), len(other)):  # else as "212BK" is of "212BLK"
                return f"model code differs: {one.upper()} and {other.upper()}"
    return None


def ending_doubt(ours: Overlap, theirs: Overlap) -> str | None:
    """One more letter at a code's end: a market, or another model, as in "13600K" and "13600KF"."""
    for short, long in ((ours, theirs), (theirs, ours)):
        for code in long.codes:
            if code[:-1] == short.shared_code and code[-2:].isalpha():
                return f"only one is model {code.upper()}"
    return None


def other_model(one: Description, other: Description, seen: Overlap) -> str | None:
    """What the one adds to the other's model, as "Pixel 7a" and "Pixel 7 Pro" do to "Pixel 7"."""
    for text, parts, written in one.codes:
        if text in seen.codes and parts[-1] in seen.words and len(parts[-1]) <= 2 and 1 < len(parts) <= 3:
            stem = text.removesuffix(parts[-1])
            if (len(stem) <= 3 or stem.isdecimal()) and _ends_there(one, other, parts[-2], parts[-1]):
                return f"only one is model {written.upper()}"
    for before, name in _editions(one, other, seen):
        if before in other.known and (before[0].isdecimal() or name in _NEVER_IDLE):
            return f"only one is {name}"
    return None


def edition_doubt(one: Description, other: Description, seen: Overlap) -> str | None:
    """An edition or a generation that follows a word of both names, or is all that the one adds."""
    for before, name in _editions(one, other, seen):
        is_brand_line = one.words[:2] == (before, "professional") and bool(other.codes or other.measures)  # Bosch's
        if (before in other.known or len(seen.words) == 1) and not is_brand_line:
            return f"only one is {name}"
    if len(seen.numbers) == 1 and seen.numbers[0] in _GENERATIONS and len(seen.shared_code) < LONG_CODE:
        place = one.words.index(number := seen.numbers[0])
        is_called_so = not _GENERATION_WORDS.isdisjoint(one.words[max(place - 1, 0) : place + 2])
        if is_called_so or (place and not seen.words and one.words[place - 1] in other.known):
            return f"only one has the number {number}"
    return None


def _editions(one: Description, other: Description, seen: Overlap) -> Iterator[tuple[str, str]]:
    """Those that only the one has, each with the word before it. Far from a shared code they are only praise."""
    for start, _, (kind, name) in one.meanings:
        if kind == "edition" and one.words[start] in seen.words and name not in other.traits.get(kind, NOTHING):
            before = one.words[start - 1] if start else ""
            if name == "XL" and "letters" in other.sizes:
                continue
            if any(code.words[0] == one.words[start] and _PART_NUMBER.match(code.text) for code in one.codes):
                continue
            if len(seen.shared_code) < LONG_CODE or (before.isdecimal() and seen.shared_code.endswith(before)):
                yield before, name


def _alike_codes(ours: Overlap, theirs: Overlap) -> Iterator[tuple[str, str]]:
    """Nearly the same, as those of one range are. One that just leaves out letters of the other is the same."""
    for one in ours.codes:
        for other in theirs.codes:
            if Indel.normalized_similarity(one, other) >= ALIKE_CODES and one not in other and other not in one:
                yield one, other


def _stem(code: str) -> str:
    return code.rstrip(ascii_lowercase)


def _ends_there(one: Description, other: Description, number: str, suffix: str) -> bool:
    """Whether the other has the number after the same word, and without the suffix."""
    if number not in other.words:
        return False
    theirs = other.words.index(number)
    return any(
        one.words[place : place + 2] == (number, suffix) and one.words[place - 1] == other.words[theirs - 1]
        for place in range(1, len(one.words))
    )


def _places(item: Description, seen: Overlap) -> dict[str, str]:
    """Each unshared number under the words beside it, such as "iphone {}", unless it follows a long code."""
    places, words = {}, item.words
    code = seen.shared_code if len(seen.shared_code) >= LONG_CODE else ""
    for index, word in enumerate(words):
        if word in seen.numbers:
            if index and not code.endswith(words[index - 1]):
                places[f"{words[index - 1]} {{}}"] = word
            if index + 1 < len(words) and not code:
                places[f"{{}} {words[index + 1]}"] = word
    return places


def _are_rivals(one: str, other: str) -> bool:
    """10.4.6 is no rival of 10.4, nor is a year of a version."""
    shorter, longer = sorted((one, other), key=len)
    if longer.count(".") > 1 and longer.startswith(f"{shorter}."):
        return False
    return abs(len(one.partition(".")[0]) - len(other.partition(".")[0])) <= 1
