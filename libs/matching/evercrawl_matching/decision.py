"""Gives each offer of one shop its one product."""

from collections.abc import Mapping, Sequence
from itertools import islice

from evercrawl_matching.items import Candidate, Match
from evercrawl_matching.scoring.rival_features import rival_features
from evercrawl_matching.scoring.trees import Trees, fitted

CERTAIN = 0.55
WORTH_REVIEW = 0.2
PLAIN = 0.95  # a pair that scores so much loses nothing to other offers: a shop may have many sellers
_BATCH = 5000


def decide(shortlists: Mapping[str, Sequence[Candidate]], model: Trees | None = None) -> dict[str, Match]:
    """By offer id. A match depends only on the offer's shortlist, and on those that share a product with it."""
    ranked = {offer_id: ranking(shortlist) for offer_id, shortlist in shortlists.items() if shortlist}
    features, chances = rival_features(ranked.values()), list[float]()
    while batch := list(islice(features, _BATCH)):
        chances += (model or fitted("rivals")).chances(batch)
    matches = {}
    for (offer_id, (best, *others)), chance in zip(ranked.items(), chances, strict=True):
        if match := _match(best, others, chance):
            matches[offer_id] = match
    return matches


def ranking(shortlist: Sequence[Candidate]) -> list[Candidate]:
    return sorted(shortlist, key=lambda one: (-one.score, -one.likeness, one.product_id))


def _match(best: Candidate, others: list[Candidate], chance: float) -> Match | None:
    if best.basis != "words":
        return Match(
            best.product_id, not best.is_doubtful, min(best.score, 0.5 if best.is_doubtful else 1), best.reasons
        )
    score = max(chance, best.score) if best.score >= PLAIN else chance
    if best.is_doubtful:
        score = min(score, 0.5)
    return Match(best.product_id, score >= CERTAIN, score, best.reasons) if score >= WORTH_REVIEW else None
