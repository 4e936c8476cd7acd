"""Gives each offer of one shop its one product."""

from collections.abc import Mapping, Sequence

from evercrawl_matching.items import Candidate, Match


def decide(shortlists: Mapping[str, Sequence[Candidate]]) -> dict[str, Match]:
    matches = {}
    for offer_id, shortlist in shortlists.items():
        if shortlist:
            best, *others = sorted(shortlist, key=lambda one: (-one.score, one.product_id))
            is_certain = not best.is_doubtful and all(other.score < best.score for other in others)
            matches[offer_id] = Match(best.product_id, is_certain, best.score, best.reasons)
    return matches
