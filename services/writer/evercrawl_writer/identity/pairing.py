"""Pairs a page's offers with known places, one to one, by the surest clue first. Their order is never a clue."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from evercrawl_writer.offers.places import Place

MAX_TRIED = 50  # for each offer and clue, so that time grows with a page's variants and not with their square

Fits = Callable[[Place, Place], bool]  # a known place, and a new one
Key = Callable[[Place], Hashable]


def pair_off(
    seen: Sequence[Place], known: Sequence[Place], fits: Fits, owner: Callable[[Place], Hashable] = id
) -> dict[Place, Place]:
    """Gives the known place of each seen one that has any. `known` is in the order of preference.

    Of the known places with one `owner`, only one is taken.
    """
    pairs: dict[Place, Place] = {}
    taken: set[Hashable] = set()
    for key in _keys(seen, known):
        waiting = sorted((one for one in seen if one not in pairs), key=_in_any_order)
        free = [place for place in known if owner(place) not in taken]
        if not waiting or not free:
            break
        groups: defaultdict[Hashable, list[Place]] = defaultdict(list)
        for place in free:
            groups[key(place)].append(place)
        for one in waiting:
            group = groups.get(clue, []) if (clue := key(one)) else []
            if match := next(
                (place for place in islice(group, MAX_TRIED) if owner(place) not in taken and fits(place, one)), None
            ):
                pairs[one] = match
                taken.add(owner(match))
                group.remove(match)
    return pairs


def _keys(seen: Sequence[Place], known: Sequence[Place]) -> Iterator[Key]:
    """A key gives nothing true for a place that lacks its clue."""
    yield lambda place: (_all_clues(place), place.price, place.availability)
    yield lambda place: (_all_clues(place), place.price)
    yield _all_clues
    yield _unshared(lambda place: place.clues.barcode, seen)
    yield lambda place: place.clues.variant and place.clues.code and (place.clues.variant, place.clues.code)
    yield _unshared(lambda place: place.clues.code, seen)
    yield lambda place: place.clues.variant_id and (place.clues.variant_id, place.currency)
    yield lambda place: place.clues.variant_id
    yield lambda place: place.clues.variant
    yield _unshared(lambda place: place.clues.words, seen)
    yield lambda place: (place.price, place.availability)
    yield lambda place: (place.price,)
    yield lambda place: _all_clues(place)[1:]  # a variant's id may be new
    if len(seen) == 1 and (len(known) == 1 or not any(place.clues.has_siblings for place in known)):
        yield lambda _place: True


def _all_clues(place: Place) -> tuple[Hashable, ...]:
    clues = place.clues
    described = (clues.name, clues.seller, clues.condition, *clues.choices)
    return clues.variant_id, clues.code, clues.barcode, clues.variant, place.currency, *described


def _unshared(key: Key, seen: Iterable[Place]) -> Key:
    """A code that all variants have names their product, and none of them."""
    counts = Counter(map(key, seen))
    return lambda place: clue if counts[clue := key(place)] == 1 else None


def _in_any_order(place: Place) -> tuple[object, ...]:
    return place.price or 0, sorted(place.clues.variant), place.clues.variant_id or "", place.clues.code
