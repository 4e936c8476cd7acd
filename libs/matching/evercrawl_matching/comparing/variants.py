"""Conflicts between variants of one product: colour, size, flavour, condition and the like."""

from collections.abc import Iterable, Iterator

from evercrawl_matching.comparing.models import LONG_CODE
from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import NOTHING, Description
from evercrawl_matching.reading.lexicon import SIMILAR_COLOURS

_EXCLUSIVE_KINDS = {
    "colour": "colour",
    "flavour": "flavour",
    "audience": "audience",
    "platform": "platform",
    "side": "side",
    "grind": "grind",
    "concentration": "concentration",
    "link": "connection",
    "age": "age",
    "fat": "fat",
}


def variant_conflicts(product: Description, offer: Description) -> Iterator[str]:
    """Each name must say something that the other does not: silence is no conflict."""
    for kind, ours in product.traits.items():
        if kind in _EXCLUSIVE_KINDS and (theirs := offer.traits.get(kind, ours)) != ours:
            only_ours, only_theirs = ours - theirs, theirs - ours
            is_similar = any({one, other} in SIMILAR_COLOURS for one in only_ours for other in only_theirs)
            if only_ours and only_theirs and not is_similar:
                yield f"{_EXCLUSIVE_KINDS[kind]} differs: {_listed(only_ours)} and {_listed(only_theirs)}"
    for system, ours in product.sizes.items():
        theirs = offer.sizes.get(system, ours)
        if ours - theirs and theirs - ours:
            yield f"size differs: {_listed(ours - theirs)} and {_listed(theirs - ours)}"


def lone_flavour(one: Description, seen: Overlap) -> str | None:
    """A flavour that is all that one name adds, as in "Coca-Cola Cherry". Apple is more often a brand."""
    if "flavour" in one.traits and len(seen.words) == 1 and len(seen.shared_code) < LONG_CODE:
        for start, _, (kind, name) in one.meanings:
            if kind == "flavour" and one.words[start] in seen.words and one.words[start] != "apple":
                return f"only one is {name}"
    return None


def condition_conflict(product: Description, offer: Description) -> str | None:
    ours, theirs = condition_of(product), condition_of(offer)
    return None if ours == theirs else f"condition differs: {ours} and {theirs}"


def condition_of(item: Description) -> str:
    """The name outweighs a field that says "new", which many shops fill in for everything."""
    stated = (item.item.condition or "new").lower()[:20]
    return stated if stated != "new" else min(item.traits.get("condition", NOTHING), default="new")


def _listed(names: Iterable[str]) -> str:
    return "/".join(sorted(names)[:3])
