"""The numbers by which a candidate is weighed against the offer's other products, and the shop's other offers."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from evercrawl_matching.items import Candidate

# With the way in which each may move the score.
FEATURES = {
    "score": 1,
    "likeness": 1,
    "lead over the next product": 1,
    "lead over other offers": 1,
    "lead in likeness over other offers": 1,
    "best other offer": -1,
    "strongest other claim": -1,
    "lead over the next free product": 1,
    "small catalogue": 0,
    "in doubt": 0,
    "odds left by other offers": 1,
    "chance left by other offers and products": 1,
}
_LEAST_RISK = 0.02  # no score is so sure that its odds have no end


class _Leaders:
    """The two best offers for one product. Offers that are equally like it count as one: they have the same words."""

    __slots__ = ("first", "second")

    def __init__(self) -> None:
        self.first = self.second = (0.0, -1.0)  # a value, and the likeness of the offer that has it

    def add(self, value: float, likeness: float) -> None:
        entry = (value, likeness)
        if likeness == self.first[1]:
            self.first = max(self.first, entry)
        elif entry > self.first:
            self.first, self.second = entry, self.first
        else:
            self.second = max(self.second, entry)

    def best_but(self, likeness: float) -> float:
        return (self.second if likeness == self.first[1] else self.first)[0]


class _Demand:
    """How much the offers want each product, if each can have only one: a round of belief propagation."""

    def __init__(self, shortlists: Collection[Sequence[Candidate]]) -> None:
        self._wishes = defaultdict[str, dict[float, float]](dict)  # by likeness, so that the same words count once
        for shortlist in shortlists:
            all_odds = [_odds(one) for one in shortlist]
            for one, odds in zip(shortlist, all_odds, strict=True):
                wishes = self._wishes[one.product_id]
                wishes[one.likeness] = max(wishes.get(one.likeness, 0), odds / (1 + sum(all_odds) - odds))
        self._totals = {product_id: math.fsum(wishes.values()) for product_id, wishes in self._wishes.items()}

    def of_others(self, candidate: Candidate) -> float:
        return self._totals[candidate.product_id] - self._wishes[candidate.product_id][candidate.likeness]


def _odds(candidate: Candidate) -> float:
    return candidate.score / (1 + _LEAST_RISK - candidate.score)


def rival_features(shortlists: Collection[Sequence[Candidate]]) -> Iterator[list[float]]:
    """For each candidate of one shop's shortlists, in their order."""
    scores, likenesses, claims = (defaultdict[str, _Leaders](_Leaders) for _ in range(3))
    for shortlist in shortlists:
        for one, lead in zip(shortlist, leads([one.score for one in shortlist]), strict=True):
            scores[one.product_id].add(one.score, one.likeness)
            claims[one.product_id].add(lead, one.likeness)
            if lead >= 0 and not one.is_doubtful:
                likenesses[one.product_id].add(one.likeness, one.likeness)
    demand = _Demand(shortlists)
    for shortlist in shortlists:
        left = [_odds(one) / (1 + demand.of_others(one)) for one in shortlist]
        claimed = [claims[one.product_id].best_but(one.likeness) for one in shortlist]
        own_leads = leads([one.score for one in shortlist])
        free_leads = leads([max(one.score - claim, 0) for one, claim in zip(shortlist, claimed, strict=True)])
        for one, claim, lead, free_lead, odds in zip(shortlist, claimed, own_leads, free_leads, left, strict=True):
            rival = scores[one.product_id].best_but(one.likeness)
            yield [
                one.score,
                one.likeness,
                lead,
                one.score - rival,
                one.likeness - likenesses[one.product_id].best_but(one.likeness),
                rival,
                claim,
                free_lead,
                one.is_of_few,
                one.is_doubtful,
                odds / (1 + odds),
                odds / (1 + sum(left)),
            ]


def leads(values: Sequence[float]) -> list[float]:
    """Of each over the best of the others."""
    if len(values) < 2:
        return list(values)
    best, second, *_ = sorted(values, reverse=True)
    return [value - (second if value == best else best) for value in values]
