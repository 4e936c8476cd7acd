"""Conflicts between neighbours in a range: other numbers, codes and editions."""

from rapidfuzz.distance import Indel

from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import NOTHING, Description

LONG_CODE = 6  # hardly any two products share one
ALIKE_CODES = 0.6


def number_conflict(product: Description, offer: Description, ours: Overlap, theirs: Overlap) -> str | None:
    """Other numbers beside the same word, as in "iPhone 14" and "iPhone 15"."""
    if not (ours.numbers and theirs.numbers):
        return None
    places = _places(product, ours)
    for place, number in _places(offer, theirs).items():
        if place in places and _are_rivals(places[place], number):
            return f"number differs: {place.format(places[place])} and {place.format(number)}"
    return None


def code_conflict(product: Description, offer: Description, ours: Overlap, theirs: Overlap) -> str | None:
    """Codes that are nearly the same, as those of one range are. One may just leave out letters of the other."""
    if max(len(ours.shared_code), len(theirs.shared_code)) >= LONG_CODE:
        return None
    if product.mpn and offer.mpn and product.mpn not in offer.mpn and offer.mpn not in product.mpn:
        return f"MPN differs: {product.mpn.upper()} and {offer.mpn.upper()}"
    for one in ours.codes:
        for other in theirs.codes:
            if Indel.normalized_similarity(one, other) >= ALIKE_CODES and one not in other and other not in one:
                return f"model code differs: {one.upper()} and {other.upper()}"
    return None


def suffix_conflict(one: Description, other: Description, seen: Overlap) -> str | None:
    """A letter after a short model number, as in "Pixel 7a" against "Pixel 7"."""
    for text, parts in one.codes:
        if text in seen.codes and parts[-1] in seen.words and len(parts[-1]) <= 2 and 1 < len(parts) <= 3:
            stem = text.removesuffix(parts[-1])
            if (len(stem) <= 3 or stem.isdecimal()) and _ends_there(one, other, parts[-2], parts[-1]):
                return f"model differs: {text.upper()} and {stem.upper()}"
    return None


def edition_conflict(one: Description, other: Description, seen: Overlap) -> str | None:
    """An edition that follows a word of both names, as "Pro" follows "iPhone 15"."""
    for start, _, (kind, name) in one.meanings:
        if kind == "edition" and one.words[start] in seen.words and name not in other.traits.get(kind, NOTHING):
            before = one.words[start - 1] if start else None
            if len(seen.shared_code) >= LONG_CODE and not (before and seen.shared_code.endswith(before)):
                continue
            if before in other.known or len(seen.words) == 1:
                return f"only one is {name}"
    return None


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
    """Each unshared number under the words beside it, such as "iphone {}". What follows a long code is another matter."""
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
