"""Gives each offer of one shop its one product."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from evercrawl_matching.items import Candidate, Match
from evercrawl_matching.scoring.rival_features import rival_features
from evercrawl_matching.scoring.trees import Trees, fitted

CERTAIN = 0.4
WORTH_REVIEW = 0.2
MOST_IN_DOUBT = 0.35
_BATCH = 5000


def decide(shortlists: Mapping[str, Sequence[Candidate]], model: Trees | None = None) -> dict[str, Match]:
    """By offer id. A match depends only on the offer's shortlist, and on those that share a product with it."""
    chances = _chances(rival_features(shortlists.values()), model or fitted("rivals"))
    matches = {}
    for offer_id, shortlist in shortlists.items():
        scored = [(_score(one, next(chances)), one) for one in shortlist]
        if scored:
            score, best = min(scored, key=lambda pair: (-pair[0], -pair[1].score, pair[1].product_id))
            if score >= WORTH_REVIEW:
                matches[offer_id] = Match(best.product_id, score >= CERTAIN, score, best.reasons)
    return matches


def _chances(features: Iterator[list[float]], model: Trees) -> Iterator[float]:
    while batch := list(islice(features, _BATCH)):
        yield from model.chances(batch)


def _score(candidate: Candidate, chance: float) -> float:
    if candidate.basis != "words":
        chance = candidate.score
    elif candidate.is_plain:
        chance = max(chance, candidate.score)
    return min(chance, MOST_IN_DOUBT) if candidate.is_doubtful else chance
