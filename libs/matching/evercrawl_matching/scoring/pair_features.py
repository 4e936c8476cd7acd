"""The numbers by which a pair is scored. None depends on a language or a kind of product."""

import math
from collections.abc import Sequence

from rapidfuzz.distance import JaroWinkler, Prefix
from rapidfuzz.fuzz import partial_ratio

from evercrawl_matching.comparing.brands import share_a_brand
from evercrawl_matching.comparing.models import SHORT_CODE
from evercrawl_matching.comparing.pairs import Pair, comparable_prices
from evercrawl_matching.neighbours import MOST_BY_WORDS
from evercrawl_matching.reading.description import Description
from evercrawl_matching.scoring import side_features
from evercrawl_matching.scoring.rarity import Rarity
from evercrawl_matching.scoring.rival_features import leads
from evercrawl_matching.scoring.side_features import Side, side_of

LARGE_CATALOG = 300  # all larger ones look the same, so that the model cannot tell a training set by its size
UNKNOWN_PRICE_GAP = 0.25

# With the way in which each may move the score: up, down or either.
_COMPARED = {  # each also has a lead over the offer's other pairs
    "likeness": 1,
    "shared weight": 1,
    "product's share": 1,
    "both shares": 1,
    "longest shared code": 1,
    "nearness in price": 1,
    "all in all": 1,
}
_OF_THE_PAIR = {
    "rarest shared word": 1,
    "shared numbers": 1,
    "rarest shared code": 1,
    "likest other codes": 0,
    "product's code nearly named": 1,
    "same colour": 1,
    "same start": 1,
    "brand named": 1,
    "doubts": -1,
    "lesser share lacking": -1,
    "numbers lacking in both": -1,
    "offer's words that no product has": 0,
}
_AMONG_NEIGHBOURS = {
    "lead over a product that conflicts": 1,
    "lead over the mean neighbour": 1,
    "shared weight that no neighbour has": 1,
    "lacking weight that neighbours have": 0,
    "neighbours that fit": 0,
    "neighbours that conflict": 0,
    "catalogue size": 0,
}
FEATURES = {
    **_COMPARED,
    **{f"lead in {name}": way for name, way in _COMPARED.items()},
    **_OF_THE_PAIR,
    **_AMONG_NEIGHBOURS,
    **{f"product: {name}": way for name, way in side_features.FEATURES.items()},
    **{f"offer: {name}": way for name, way in side_features.FEATURES.items()},
}

Neighbour = tuple[Description, float]  # with its likeness


def pair_features(pairs: Sequence[Pair], ruled_out: Sequence[Neighbour], rarity: Rarity) -> list[list[float]]:
    """For all the pairs of one offer. `ruled_out` are the products that conflict with it, the likest first."""
    if not pairs:
        return []
    whole = sum(map(rarity.__getitem__, pairs[0].offer.telling))
    neighbours = [*((pair.product, pair.likeness) for pair in pairs), *ruled_out]
    compared, rests = [], []
    for pair in pairs:
        ours = side_of(pair.product, pair.ours, pair.theirs.words, len(pair.our_measures), rarity)
        theirs = side_of(pair.offer, pair.theirs, pair.ours.words, len(pair.their_measures), rarity)
        compared.append(_compared(pair, ours, theirs, whole))
        among = _among_neighbours(pair, neighbours, ruled_out, rarity)
        rests.append([*_of_the_pair(pair, ours, theirs, rarity), *among, *ours.features, *theirs.features])
    if len(pairs) == 1:
        return [compared[0] * 2 + rests[0]]
    all_leads = zip(*map(leads, zip(*compared, strict=True)), strict=True)
    return [[*own, *own_leads, *rest] for own, own_leads, rest in zip(compared, all_leads, rests, strict=True)]


def _compared(pair: Pair, ours: Side, theirs: Side, whole: float) -> list[float]:
    prices = comparable_prices(pair.product, pair.offer)
    price_gap = abs(math.log(prices[0] / prices[1])) if prices else UNKNOWN_PRICE_GAP
    shares = 1 - (ours.share_lacking_in_short + theirs.share_lacking_in_short) / 2
    return [
        pair.likeness,
        whole * (1 - theirs.share_lacking),
        1 - ours.share_lacking,
        shares,
        len(pair.shared_code),
        1 / (1 + price_gap),
        pair.likeness + shares - min(price_gap, 1) / 2,  # trees are poor at sums
    ]


def _of_the_pair(pair: Pair, our_side: Side, their_side: Side, rarity: Rarity) -> list[float]:
    product, offer, ours, theirs = pair.product, pair.offer, pair.ours, pair.theirs
    common = offer.known.intersection(product.telling)
    return [
        max(map(rarity.__getitem__, common), default=0),
        sum([len(word) for word in common if word[0].isdecimal()]),
        *_codes(pair, rarity),
        product.traits.get("colour", 0) == offer.traits.get("colour"),
        Prefix.similarity(product.joined, offer.joined),
        _brand_named(product, offer),
        len(pair.doubts),
        min(our_side.share_lacking, their_side.share_lacking),
        min(len(ours.numbers) + len(pair.our_measures), len(theirs.numbers) + len(pair.their_measures)),
        sum([word not in rarity for word in theirs.words]),
    ]


def _codes(pair: Pair, rarity: Rarity) -> tuple[float, float, float]:
    if not (codes := [code.text for code in pair.product.codes]):
        return 0, 0, 0
    lacking, longest = pair.ours.codes, max(codes, key=len)
    return (
        max([rarity[code] for code in codes if code not in lacking], default=0),
        max([JaroWinkler.similarity(one, other) for one in lacking for other in pair.theirs.codes], default=0),
        partial_ratio(longest, pair.offer.joined) if len(longest) >= SHORT_CODE else 0,
    )


def _among_neighbours(
    pair: Pair, neighbours: Sequence[Neighbour], ruled_out: Sequence[Neighbour], rarity: Rarity
) -> list[float]:
    """The words of a whole range say little, and those that pick one product from it say much."""
    others = [product.known for product, _ in neighbours if product is not pair.product]
    lacking = pair.ours.words + pair.ours.numbers
    only_shared = set(pair.offer.telling).difference(pair.theirs.words, pair.theirs.numbers, *others)
    only_lacking = set(lacking).difference(*others)
    return [
        pair.likeness - (ruled_out[0][1] if ruled_out else 0),
        pair.likeness - (sum([likeness for _, likeness in neighbours]) - pair.likeness) / (MOST_BY_WORDS - 1),
        math.fsum(map(rarity.__getitem__, only_shared)),  # the same in any order
        sum([rarity[word] for word in lacking if word not in only_lacking]),
        len(neighbours) - len(ruled_out),
        len(ruled_out),
        min(rarity.products, LARGE_CATALOG),
    ]


def _brand_named(product: Description, offer: Description) -> int:
    if not (product.brand or offer.brand):
        return 0
    return 1 if share_a_brand(product, offer) else -1
