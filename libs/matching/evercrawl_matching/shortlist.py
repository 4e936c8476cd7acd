"""Turns one offer's scored pairs into its shortlist, with the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

from evercrawl_matching.codes import public_gtin
from evercrawl_matching.comparing.amounts import name_of, silence_doubt
from evercrawl_matching.comparing.models import LONG_CODE, SHORT_CODE, ending_doubt
from evercrawl_matching.comparing.opposites import borrowed_gtin_doubts, opposite_doubts
from evercrawl_matching.comparing.pairs import Pair
from evercrawl_matching.comparing.swaps import has_insertion, swap_doubt
from evercrawl_matching.comparing.ties import are_variants, fits_as_well
from evercrawl_matching.comparing.variants import condition_conflict
from evercrawl_matching.items import Candidate

LONGEST = 3
LEAST_SCORE = 0.04
SAME_WORDS_SCORE = 0.97  # whatever the prices are
PLAIN, PLAIN_AMONG_FEW = 0.85, 0.7
MOST_BY_WORDS = 0.98
CODE_SCORES = {"gtin": 1.0, "mpn": 0.99}
DOUBTFUL_SHARE = 0.5  # of its score, which a pair keeps if something speaks against it
LEAST_IN_STORE_LIKENESS = 0.1
LEAST_SHARE_FOR_A_TIE = 0.75
MOST_DOUBTS = 3
TIE = "another product fits as well"


@dataclass(slots=True)
class _Judged:
    pair: Pair
    chance: float  # by its words
    doubts: list[str]
    is_tied: bool = False

    @property
    def score(self) -> float:
        score = CODE_SCORES.get(self.pair.basis, min(self.chance, MOST_BY_WORDS))
        return round(score * DOUBTFUL_SHARE, 4) if self.doubts else score


def shortlist(pairs: Sequence[Pair], chances: Sequence[float], is_small_catalog: bool) -> tuple[Candidate, ...]:
    """A small catalogue cannot show which words tell products apart, so more is in doubt there."""
    judged = [
        _Judged(pair, max(chance, SAME_WORDS_SCORE * _has_same_words(pair)), _doubts(pair, is_small_catalog))
        for pair, chance in zip(pairs, chances, strict=True)
    ]
    for one in judged:
        if one.chance >= LEAST_SCORE and one.pair.basis == "words" and not one.doubts:  # few are left by then
            one.doubts += opposite_doubts(one.pair)
    judged.sort(
        key=lambda one: (-one.score, len(one.doubts), -one.chance, -one.pair.likeness, one.pair.product.item.id)
    )
    if judged and not (best := judged[0]).doubts:
        for rival in judged[1:]:
            if _is_tie(rival, best, is_small_catalog):
                best.is_tied = rival.is_tied = True
        if best.pair.basis != "words":  # a code leaves nothing to weigh
            judged = [one for one in judged if one is best or one.is_tied]
    kept = [one for one in judged if one.chance >= LEAST_SCORE or one.pair.basis != "words"]
    return tuple(_candidate(one, is_small_catalog) for one in kept[:LONGEST])


def _candidate(judged: _Judged, is_of_few: bool) -> Candidate:
    pair, doubts = judged.pair, [TIE] if judged.is_tied else judged.doubts[:MOST_DOUBTS]
    reasons, score = (*_agreements(pair), *doubts), judged.score
    is_plain = score >= (PLAIN_AMONG_FEW if is_of_few else PLAIN) and not has_insertion(pair)
    return Candidate(pair.product.item.id, score, pair.likeness, pair.basis, bool(doubts), reasons, is_of_few, is_plain)


def _is_tie(rival: _Judged, best: _Judged, is_wary: bool) -> bool:
    if rival.doubts or rival.pair.basis != best.pair.basis or not fits_as_well(rival.pair, best.pair):
        return False
    # A price may hint at which product an offer is, but it is no proof of a size or a colour.
    return is_wary or rival.score >= best.score * LEAST_SHARE_FOR_A_TIE or are_variants(rival.pair, best.pair)


def _doubts(pair: Pair, is_wary: bool) -> list[str]:
    if pair.basis == "words":
        more = [swap_doubt(pair, is_wary=is_wary)]
        if is_wary:
            more.append(ending_doubt(pair.ours, pair.theirs))
            if len(pair.shared_code) < LONG_CODE:
                more.append(silence_doubt(pair.our_measures, pair.offer))
        return [*pair.doubts, *filter(None, more)]
    doubts = list(pair.doubts) or (borrowed_gtin_doubts(pair) if pair.basis == "gtin" else [])
    if (condition := condition_conflict(pair.product, pair.offer)) and not _is_known_as_used(pair):
        doubts.insert(0, condition)
    if pair.basis == "gtin" and pair.likeness < LEAST_IN_STORE_LIKENESS and not public_gtin(pair.offer.gtin):
        doubts.append("any shop may use this GTIN for a product of its own")
    return doubts


def _is_known_as_used(pair: Pair) -> bool:
    """A code says which product it is, and the offer's own field keeps it out of comparisons with new ones."""
    return pair.offer.item.condition not in (None, "", "new")


def _has_same_words(pair: Pair) -> bool:
    ours, theirs = pair.ours, pair.theirs
    if ours.words or theirs.words or ours.numbers or theirs.numbers or ours.guesses or theirs.guesses:
        return False
    return bool(pair.offer.telling) and not (pair.doubts or pair.our_measures or pair.their_measures)


def _agreements(pair: Pair) -> list[str]:
    if pair.basis != "words":
        condition = condition_conflict(pair.product, pair.offer) if _is_known_as_used(pair) else None
        return ["same GTIN" if pair.basis == "gtin" else "same brand and MPN", *([condition] if condition else [])]
    reasons = ["same words" if _has_same_words(pair) else "similar names"]
    if len(code := pair.shared_code) > SHORT_CODE:
        written = next((one.written for one in (*pair.product.codes, *pair.offer.codes) if one.text == code), code)
        reasons.append(f"same model code {written[:30].upper()}")
    if pair.product.measures and not pair.our_measures:
        reasons.append(f"same {name_of(pair.product.measures[0])} {pair.product.measures[0]}")
    return reasons
