"""The index of a catalogue, which gives each offer its few plausible products."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from evercrawl_matching.comparing.pairs import Pair, compare
from evercrawl_matching.items import Candidate, Item
from evercrawl_matching.neighbours import MOST_SCREENED, Neighbours
from evercrawl_matching.reading.description import Description, describe
from evercrawl_matching.reading.wording import Wording, read_wording
from evercrawl_matching.scoring.pair_features import LARGE_CATALOG, pair_features
from evercrawl_matching.scoring.rarity import Rarity
from evercrawl_matching.scoring.trees import fitted
from evercrawl_matching.shortlist import shortlist

BATCH = 500


class Catalog:
    def __init__(self, products: Sequence[Item]) -> None:
        """Of products with one id, the last counts."""
        by_id = {product.id: product for product in products}
        self._places = {product_id: place for place, product_id in enumerate(sorted(by_id))}  # ties fall by id
        self._products: list[Description] = []
        texts = []
        for product_id in self._places:
            wording = read_wording(by_id[product_id])
            texts.append(wording.indexed_text())
            self._products.append(describe(wording))
        self._rarity = Rarity(self._products)
        self.is_small = len(self._products) < LARGE_CATALOG
        gtins, mpns = [one.gtin for one in self._products], [one.mpn for one in self._products]
        self._neighbours = Neighbours(texts, gtins, mpns)

    def shortlists(self, offers: Sequence[Item]) -> list[tuple[Candidate, ...]]:
        """For each offer at most three products, the best first. No offer has a bearing on another's."""
        if not self._products:
            return [()] * len(offers)
        shortlists = []
        for batch in _batches(offers):
            compared, features = self.compare(batch)
            scores = iter(fitted("pair").chances(features))
            shortlists += [shortlist(pairs, list(islice(scores, len(pairs))), self.is_small) for pairs in compared]
        return shortlists

    def may_concern(self, product_ids: Collection[str], offers: Sequence[Item]) -> list[bool]:
        """False only for offers whose shortlists can have none of these products."""
        places = sorted({self._places[one] for one in product_ids if one in self._places})
        if not places or len(places) > MOST_SCREENED:
            return [bool(places)] * len(offers)
        return [may for batch in _batches(offers) for may in self._neighbours.may_include(places, batch)]

    def compare(self, offers: Sequence[Wording]) -> tuple[list[list[Pair]], list[list[float]]]:
        """Each offer's pairs, and the features of all pairs in that order. Fitting starts from here too."""
        compared, features = [], []
        for wording, neighbours in zip(offers, self._neighbours.of(offers), strict=True):
            pairs = []
            if neighbours:
                offer = describe(wording)
                judged = [compare(self._products[place], offer, likeness) for place, likeness in neighbours]
                pairs = [pair for pair in judged if pair]
                ruled_out = [
                    (self._products[place], likeness)
                    for (place, likeness), pair in zip(neighbours, judged, strict=True)
                    if not pair
                ]
                features += pair_features(pairs, ruled_out, self._rarity)
            compared.append(pairs)
        return compared, features


def _batches(offers: Sequence[Item]) -> Iterator[list[Wording]]:
    remaining = iter(offers)
    while batch := [read_wording(offer) for offer in islice(remaining, BATCH)]:
        yield batch
