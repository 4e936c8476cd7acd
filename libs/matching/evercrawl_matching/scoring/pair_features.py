"""The numbers by which a pair is scored. None depends on a language or a kind of product."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Indel, JaroWinkler, Prefix

from evercrawl_matching.comparing.brands import share_a_brand
from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.comparing.pairs import Pair, comparable_prices
from evercrawl_matching.index import UNSEEN_TEXTS
from evercrawl_matching.reading.description import Description
from evercrawl_matching.scoring.rival_features import leads

LARGE_CATALOG = 300  # all larger ones look the same, so that the model cannot tell a training set by its size
UNKNOWN_PRICE_GAP = 0.25

_SIDE = {
    "share lacking": -1,
    "rarest word lacking": -1,
    "words lacking": -1,
    "numbers lacking": -1,
    "longest code lacking": -1,
    "measures lacking": -1,
    "variants lacking": -1,
    "first word lacking": -1,
    "first gap": 1,
    "guesses": 0,
    "words": 0,
    "rarest word shared": 1,
}
# With the way in which each may move the score: up, down or either.
FEATURES = {
    "likeness": 1,
    "lead in likeness": 1,
    "likeness in order": 1,
    "shared weight": 1,
    "lead in shared weight": 1,
    "rarest shared word": 1,
    "shared numbers": 1,
    "shared measures": 1,
    "longest shared code": 1,
    "likest other codes": 0,
    "same colour": 1,
    "brand named": 1,
    "doubts": -1,
    "lead over a product that conflicts": 1,
    "lead in the product's share": 1,
    "lead in shared code": 1,
    "rarest shared code": 1,
    "likeness of what is left": 1,
    "same start": 1,
    "lesser share lacking": -1,
    "words lacking in both": -1,
    "numbers lacking in both": -1,
    "catalogue's words lacking": -1,
    "price gap": -1,
    "lead in price": 1,
    "catalogue size": 0,
    **{f"product's {name}": way for name, way in _SIDE.items()},
    **{f"offer's {name}": way for name, way in _SIDE.items()},
}
_VARIANT_KINDS = frozenset(["flavour", "edition", "accessory", "bundle"])


class Rarity(dict[str, float]):
    """From 1 for a word that at most one product has, towards 0 for one that all have."""

    def __init__(self, products: Iterable[Description]) -> None:
        counts, self.products = Counter[str](), 0
        for product in products:
            counts.update(product.known.union([code.text for code in product.codes]))
            self.products += 1
        scale = math.log(self.products + UNSEEN_TEXTS)
        super().__init__((word, 1 - math.log(count) / scale) for word, count in counts.items())

    def __missing__(self, word: str) -> float:
        return 1.0


def pair_features(pairs: Sequence[Pair], ruled_out: float, rarity: Rarity) -> list[list[float]]:
    """For all the pairs of one offer. `ruled_out` is the likeness of the likest product that conflicts with it."""
    if not pairs:
        return []
    offer, weigh = pairs[0].offer, rarity.__getitem__
    whole = sum(map(weigh, offer.telling))
    shared = [whole - sum(map(weigh, pair.theirs.words + pair.theirs.numbers)) for pair in pairs]
    likeness_leads, weight_leads = leads([pair.likeness for pair in pairs]), leads(shared)
    our_sides = [
        _side(pair.product, pair.ours, len(pair.our_measures), sum(map(weigh, pair.product.telling)), rarity)
        for pair in pairs
    ]
    share_leads = leads([1 - side[0] for side in our_sides])
    code_leads = leads([len(pair.shared_code) for pair in pairs])
    price_gaps = [_price_gap(pair.product, offer) for pair in pairs]
    price_leads = leads([1 / (1 + gap) for gap in price_gaps])
    rows = []
    for place, pair in enumerate(pairs):
        product, ours, theirs = pair.product, pair.ours, pair.theirs
        our_side, their_side = our_sides[place], _side(offer, theirs, len(pair.their_measures), whole, rarity)
        common = offer.known.intersection(product.telling)
        rows.append(
            [
                pair.likeness,
                likeness_leads[place],
                Indel.normalized_similarity(product.words, offer.words),
                shared[place],
                weight_leads[place],
                max(map(weigh, common), default=0),
                sum(len(word) for word in common if word[0].isdecimal()),
                len(product.measures) - len(pair.our_measures),
                len(pair.shared_code),
                max([JaroWinkler.similarity(a, b) for a in ours.codes for b in theirs.codes], default=0),
                product.traits.get("colour", 0) == offer.traits.get("colour"),
                _brand_named(product, offer),
                len(pair.doubts),
                pair.likeness - ruled_out,
                share_leads[place],
                code_leads[place],
                max([rarity[code.text] for code in product.codes if code.text not in ours.codes], default=0),
                Indel.normalized_similarity("".join(ours.words), "".join(theirs.words)),
                Prefix.similarity(product.joined, offer.joined),
                min(our_side[0], their_side[0]),
                min(len(ours.words), len(theirs.words)),
                min(len(ours.numbers) + len(pair.our_measures), len(theirs.numbers) + len(pair.their_measures)),
                sum([rarity.get(word, 0) for word in theirs.words]),
                price_gaps[place],
                price_leads[place] if len(pairs) > 1 else 0,
                min(rarity.products, LARGE_CATALOG),
                *our_side,
                *their_side,
            ]
        )
    return rows


def _side(item: Description, seen: Overlap, measures: int, whole: float, rarity: Rarity) -> list[float]:
    lacking = seen.words + seen.numbers
    guessed = sum([rarity[word] for word in seen.guesses])
    rarest_is_shared = max(item.telling, key=rarity.__getitem__, default="") not in lacking
    rest = [guessed, len(item.telling), rarest_is_shared]
    if not lacking:
        return [0, 0, 0, 0, max(map(len, seen.codes), default=0), measures, 0, 0, 1, *rest]
    weights = [rarity[word] for word in lacking]
    first_gap = min(map(item.telling.index, lacking))
    return [
        sum(weights) / whole,
        max(weights),
        sum(weights[: len(seen.words)]),
        len(seen.numbers),
        max(map(len, seen.codes), default=0),
        measures,
        sum([kind in _VARIANT_KINDS and item.words[start] in lacking for start, _, (kind, _) in item.meanings]),
        first_gap == 0,
        first_gap / len(item.telling),
        *rest,
    ]


def _brand_named(product: Description, offer: Description) -> int:
    if not (product.brand or offer.brand):
        return 0
    return 1 if share_a_brand(product, offer) else -1


def _price_gap(product: Description, offer: Description) -> float:
    prices = comparable_prices(product, offer)
    return abs(math.log(prices[0] / prices[1])) if prices else UNKNOWN_PRICE_GAP
