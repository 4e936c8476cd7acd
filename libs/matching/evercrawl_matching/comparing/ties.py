"""Whether an offer says too little to choose between two products."""

from evercrawl_matching.comparing.pairs import Pair
from evercrawl_matching.reading.description import Description


def fits_as_well(rival: Pair, best: Pair) -> bool:
    """The offer says nothing that only the best has, and the rival is not just the best with more words."""
    if _lacking(rival, of_offer=True) - _lacking(best, of_offer=True):
        return False
    unsaid, rivals_unsaid = _lacking(best, of_offer=False), _lacking(rival, of_offer=False)
    return not unsaid < rivals_unsaid and len(rival.theirs.guesses) <= len(best.theirs.guesses)


def are_variants(rival: Pair, best: Pair) -> bool:
    """Whether all that the offer leaves open is a size or a colour."""
    left_open = _lacking(rival, of_offer=False) ^ _lacking(best, of_offer=False)
    return left_open <= _variant(rival.product) | _variant(best.product)


def _variant(product: Description) -> set[object]:
    sizes = [size.lower() for of_a_system in product.sizes.values() for size in of_a_system]
    return {*product.traits.get("colour", ()), *(one[:2] for one in product.measures), *sizes}


def _lacking(pair: Pair, *, of_offer: bool) -> set[object]:
    seen, measures = (pair.theirs, pair.their_measures) if of_offer else (pair.ours, pair.our_measures)
    return {*seen.words, *seen.numbers, *seen.codes, *(one[:2] for one in measures)}
