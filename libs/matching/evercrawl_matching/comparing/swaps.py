"""Finds a word that stands in another's place, as in "Barilla Spaghetti" and "Barilla Fusilli", or is slipped in."""

from evercrawl_matching.comparing.models import LONG_CODE, SHORT_CODE
from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.comparing.pairs import Pair
from evercrawl_matching.reading.description import Description

LONGEST_PHRASE = 2

_EDGE = ""


def swap_doubt(pair: Pair, *, is_wary: bool) -> str | None:
    """Unless it is wary, only where the names are otherwise the same."""
    ours, theirs = pair.ours, pair.theirs
    if not (ours.words and theirs.words):
        return None
    is_all = max(len(ours.words), len(theirs.words)) <= LONGEST_PHRASE and not (ours.numbers or theirs.numbers)
    if not (is_wary or (is_all and len(pair.shared_code) <= SHORT_CODE)):
        return None
    our_places, their_places = _places(pair.product, ours), _places(pair.offer, theirs)
    is_one_place = len({*our_places.values(), *their_places.values()}) == 1
    for one, place in our_places.items():
        for other, its_place in their_places.items():
            if len(pair.shared_code) >= LONG_CODE:  # which leaves only the maker in question
                is_swap = place[0] == its_place[0] == _EDGE
            elif is_wary:
                is_swap = place[0] == its_place[0] or any(word and word in its_place for word in place)
            else:
                is_swap = is_one_place and len(our_places) + len(their_places) == len(ours.words) + len(theirs.words)
            if is_swap and one.isascii() == other.isascii():
                return f'words differ: "{one}" and "{other}"'
    return None


def has_insertion(pair: Pair) -> bool:
    """Whether one name is the other with a word slipped in, as "Nivea Soft Creme" is."""
    if len(pair.ours.words) + len(pair.theirs.words) != 1 or len(pair.shared_code) >= LONG_CODE:
        return False
    places = _places(pair.product, pair.ours) | _places(pair.offer, pair.theirs)
    return any(_EDGE not in place for place in places.values())


def _places(item: Description, seen: Overlap) -> dict[str, tuple[str, str]]:
    """Each word that the other lacks, with the shared words before and after it."""
    lacking = {*seen.words, *seen.numbers}
    telling = set(seen.words).difference(
        item.brand_words,
        *(code.words for code in item.codes),
        *(item.words[start:end] for start, end, meaning in item.meanings if meaning.kind == "detail"),
    )
    places: dict[str, tuple[str, str]] = {}
    before, between = _EDGE, list[str]()
    for word in (*item.telling, _EDGE):
        if word in telling:
            between.append(word)
        elif word not in lacking:
            places.update(dict.fromkeys(between, (before, word)))
            before, between = word, []
    return places
