"""The numbers for one side of a pair: what the product says that the offer does not, or the other way round."""

from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from evercrawl_matching.comparing.overlap import Overlap
from evercrawl_matching.reading.description import Description
from evercrawl_matching.scoring.rarity import Rarity

# With the way in which each may move the score: up, down or either.
FEATURES = {
    "share lacking": -1,
    "share lacking even in short": -1,
    "rarest word lacking": -1,
    "early words lacking": -1,
    "first word lacking": -1,
    "first gap": 1,
    "variants lacking": -1,
    "rarest word shared": 1,
    "longest code lacking": -1,
    "measures lacking": -1,
    "shared measures": 1,
    "guesses": 0,
    "words": 0,
}
_VARIANT_KINDS = frozenset(["flavour", "edition", "accessory", "bundle"])
_MOST_SHORTENED_WORDS, _MOST_SHORTENED_LETTERS = 3, 12


class Side(NamedTuple):
    share_lacking: float
    share_lacking_in_short: float
    features: list[float]


def side_of(item: Description, seen: Overlap, spare: list[str], measures: int, rarity: Rarity) -> Side:
    """`spare` are the other's words that the item lacks, and `measures` counts those that the other lacks."""
    share = share_in_short = 0.0
    gaps: list[float] = [0, 0, 0, 1, 0, 1]
    if lacking := seen.words + seen.numbers:
        all_weights = list(map(rarity.__getitem__, item.telling))
        places = list(map(item.telling.index, lacking))
        weights, whole = [all_weights[place] for place in places], sum(all_weights)
        share = sum(weights) / whole
        share_in_short = share - _shortened(seen.words, spare, rarity) / whole if spare else share
        gaps = [
            max(weights),
            sum([all_weights[place] / (1 + place) for place in places]),
            0 in places,
            min(places) / len(item.telling),
            sum([kind in _VARIANT_KINDS and item.words[start] in lacking for start, _, (kind, _) in item.meanings]),
            all_weights.index(max(all_weights)) not in places,
        ]
    features = [
        share,
        share_in_short,
        *gaps,
        max(map(len, seen.codes)) if seen.codes else 0,
        measures,
        len(item.measures) - measures,
        sum(map(rarity.__getitem__, seen.guesses)),
        len(item.telling),
    ]
    return Side(share, share_in_short, features)


def _shortened(words: Iterable[str], spare: list[str], rarity: Rarity) -> float:
    """The words' weight, as far as they may stand for spare ones: "svr" for "server", or "qb" for "quick books"."""
    weight = 0.0
    for word in words:
        best = 0.0
        for place, other in enumerate(spare):
            if other[0] == word[0]:
                phrase = "".join(spare[place : place + _MOST_SHORTENED_WORDS])[:_MOST_SHORTENED_LETTERS]
                is_short_form = LCSseq.similarity(word, phrase) == len(word) > 1
                best = max(best, 1 if is_short_form else Indel.normalized_similarity(word, other))
        weight += rarity[word] * best
    return weight
