"""Turns one offer's scored pairs into its shortlist, with the reasons."""

from collections.abc import Sequence

from evercrawl_matching.codes import public_gtin
from evercrawl_matching.comparing.pairs import Pair
from evercrawl_matching.comparing.variants import condition_conflict
from evercrawl_matching.items import Candidate

LONGEST = 3
LEAST_SCORE = 0.05
SAME_WORDS_SCORE = 0.97  # whatever the prices are
CODE_SCORES = {"gtin": 1.0, "mpn": 0.99}
DOUBTFUL_SCORE = 0.5  # the most that a pair gets if something speaks against it
LEAST_IN_STORE_LIKENESS = 0.1
MOST_DOUBTS = 3
TIE = "another product fits as well"


def shortlist(pairs: Sequence[Pair], scores: Sequence[float]) -> tuple[Candidate, ...]:
    judged = []
    for pair, score in zip(pairs, scores, strict=True):
        if _has_same_words(pair):
            score = max(score, SAME_WORDS_SCORE)
        if score >= LEAST_SCORE or pair.basis != "words":
            doubts = _doubts(pair)
            judged.append((pair, doubts, score))
    if not judged:
        return ()
    judged.sort(key=lambda one: (-_final_score(*one), len(one[1]), -one[2], -one[0].likeness, one[0].product.item.id))
    best, doubts, _ = judged[0]
    if not doubts:
        rivals = [pair for pair in pairs if pair is not best and pair.basis == best.basis and not _doubts(pair)]
        ties = [rival for rival in rivals if _fits_as_well(rival, best)]
        for pair, doubts, _ in judged:
            if ties and (pair is best or any(pair is tie for tie in ties)):
                doubts.append(TIE)
        if best.basis != "words":  # a code leaves nothing to weigh
            judged = [one for one in judged if one[0] is best or TIE in one[1]]
    return tuple(_candidate(*one) for one in judged[:LONGEST])


def _candidate(pair: Pair, doubts: list[str], score: float) -> Candidate:
    reasons = (*_agreements(pair), *doubts[:MOST_DOUBTS])
    score = _final_score(pair, [doubt for doubt in doubts if doubt != TIE], score)
    return Candidate(pair.product.item.id, score, pair.likeness, pair.basis, bool(doubts), reasons)


def _final_score(pair: Pair, doubts: list[str], score: float) -> float:
    score = CODE_SCORES.get(pair.basis, min(score, 0.98))
    return round(score * DOUBTFUL_SCORE, 4) if doubts else score


def _doubts(pair: Pair) -> list[str]:
    doubts = list(pair.conflicts)
    condition = condition_conflict(pair.product, pair.offer)
    if condition and not _is_known_as_used(pair):
        doubts.insert(0, condition)
    if pair.basis == "gtin" and pair.likeness < LEAST_IN_STORE_LIKENESS and not public_gtin(pair.offer.gtin):
        doubts.append("any shop may use this GTIN for a product of its own")
    return doubts


def _is_known_as_used(pair: Pair) -> bool:
    """A code says which product it is, and the offer's own field keeps it out of comparisons with new ones."""
    return pair.basis != "words" and pair.offer.item.condition not in (None, "", "new")


def _has_same_words(pair: Pair) -> bool:
    ours, theirs = pair.ours, pair.theirs
    if ours.words or theirs.words or ours.numbers or theirs.numbers or ours.guesses or theirs.guesses:
        return False
    return bool(pair.offer.telling) and not (pair.conflicts or pair.our_measures or pair.their_measures)


def _fits_as_well(rival: Pair, best: Pair) -> bool:
    """The offer says nothing that only the best has, and the rival is not just the best with more words."""
    if _lacking(rival, of_offer=True) - _lacking(best, of_offer=True):
        return False
    unsaid, rivals_unsaid = _lacking(best, of_offer=False), _lacking(rival, of_offer=False)
    return not unsaid < rivals_unsaid and rival.theirs.guesses <= best.theirs.guesses


def _lacking(pair: Pair, *, of_offer: bool) -> set[object]:
    seen, measures = (pair.theirs, pair.their_measures) if of_offer else (pair.ours, pair.our_measures)
    return {*seen.words, *seen.numbers, *seen.codes, *(one[:2] for one in measures)}


def _agreements(pair: Pair) -> list[str]:
    if pair.basis != "words":
        condition = condition_conflict(pair.product, pair.offer) if _is_known_as_used(pair) else None
        return ["same GTIN" if pair.basis == "gtin" else "same brand and MPN", *([condition] if condition else [])]
    reasons = ["same words" if _has_same_words(pair) else "similar names"]
    code = max(pair.ours.shared_code, pair.theirs.shared_code, key=len)
    if len(code) > 4:
        reasons.append(f"same model code {code[:30].upper()}")
    if pair.product.measures and not pair.our_measures and not pair.conflicts:
        reasons.append(f"same size {pair.product.measures[0]}")
    return reasons
