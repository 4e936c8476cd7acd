"""Picks the few products that an offer is compared with: those that share its codes, and those most like it."""

from collections.abc import Sequence

import numpy as np

from evercrawl_matching.index import Index
from evercrawl_matching.reading.wording import Wording

LEAST_LIKENESS = 0.15
LEAST_SHARE_OF_BEST = 0.55
MOST_BY_WORDS = 6
MOST_BY_CODE = 8
LARGEST_GROUP = 64  # of products with one code. The rest of a larger group is found by its words
MOST_SCREENED = 2000  # beyond so many products, screening an offer costs as much as matching it


class Neighbours:
    def __init__(self, texts: Sequence[str], gtins: Sequence[str | None], mpns: Sequence[str | None]) -> None:
        self._index = Index(texts)
        self._gtins, self._mpns = gtins, mpns
        self._by_gtin, self._by_mpn = _groups(gtins), _groups(mpns)

    def of(self, offers: Sequence[Wording]) -> list[list[tuple[int, float]]]:
        """For each offer, its products' places and their likeness, the likest first."""
        vectors, rows, places = self._index.search([offer.indexed_text() for offer in offers])
        coded = [(row, place) for row, offer in enumerate(offers) for place in self._sharing_a_code(offer)]
        if coded:
            more_rows, more_places = np.array(coded).T
            rows, places = np.divmod(np.union1d(rows << 32 | places, more_rows << 32 | more_places), 1 << 32)
        likeness = self._index.likeness(vectors, rows, places).round(4)
        order = np.lexsort((places, -likeness, rows))
        ends = np.searchsorted(rows[order], np.arange(len(offers) + 1)).tolist()
        hits = list(zip(places[order].tolist(), likeness[order].tolist(), strict=True))
        return [self._best(offer, hits[ends[row] : ends[row + 1]]) for row, offer in enumerate(offers)]

    def may_include(self, places: Sequence[int], offers: Sequence[Wording]) -> list[bool]:
        """False only where `of` can give none of these products."""
        vectors = self._index.vectors([offer.indexed_text() for offer in offers])
        are_alike = self._index.reaches(vectors, places, LEAST_LIKENESS - 0.001).tolist()
        gtins, mpns = ({codes[place] for place in places} for codes in (self._gtins, self._mpns))
        return [
            (offer.gtin is not None and offer.gtin in gtins)
            or (offer.mpn is not None and offer.mpn in mpns)
            or (is_alike and (offer.gtin is None or None in gtins))
            for offer, is_alike in zip(offers, are_alike, strict=True)
        ]

    def _sharing_a_code(self, offer: Wording) -> list[int]:
        return (self._by_gtin.get(offer.gtin) or self._by_mpn.get(offer.mpn, []))[:LARGEST_GROUP]

    def _best(self, offer: Wording, hits: list[tuple[int, float]]) -> list[tuple[int, float]]:
        if offer.gtin in self._by_gtin:
            return [hit for hit in hits if self._gtins[hit[0]] == offer.gtin][:MOST_BY_CODE]
        if offer.gtin:
            hits = [hit for hit in hits if not self._gtins[hit[0]]]
        least = max(LEAST_LIKENESS, hits[0][1] * LEAST_SHARE_OF_BEST) if hits else 0
        best = [hit for hit in hits[:MOST_BY_WORDS] if hit[1] >= least]
        if offer.mpn in self._by_mpn:
            best += [hit for hit in hits[len(best) :] if self._mpns[hit[0]] == offer.mpn][:MOST_BY_CODE]
        return best


def _groups(codes: Sequence[str | None]) -> dict[str | None, list[int]]:
    groups: dict[str | None, list[int]] = {}
    for place, code in enumerate(codes):
        if code:
            groups.setdefault(code, []).append(place)
    return groups
