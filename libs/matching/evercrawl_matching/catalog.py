"""The index of a catalogue, which gives each offer its few plausible products."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from evercrawl_matching.codes import public_gtin, shared_keys
from evercrawl_matching.items import Candidate, Item


def _words(item: Item) -> set[str]:
    return set(re.findall(r"\w+", f"{item.brand or ''} {item.name[:300]} {' '.join(item.options)}".casefold()))


class Catalog:
    def __init__(self, products: Sequence[Item]) -> None:
        self._products = {product.id: product for product in sorted(products, key=lambda one: one.id)}
        self._postings = defaultdict[str, list[str]](list)
        for product in self._products.values():
            for key in (*_words(product), *shared_keys(product)):
                self._postings[key].append(product.id)

    def shortlists(self, offers: Sequence[Item]) -> list[tuple[Candidate, ...]]:
        return [self._shortlist(offer) for offer in offers]

    def may_concern(self, product_ids: Collection[str], offers: Sequence[Item]) -> list[bool]:
        products = [self._products[one] for one in product_ids if one in self._products]
        keys = {key for product in products for key in (*_words(product), *shared_keys(product))}
        return [not keys.isdisjoint((*_words(offer), *shared_keys(offer))) for offer in offers]

    def _shortlist(self, offer: Item) -> tuple[Candidate, ...]:
        words, gtin, found = _words(offer), public_gtin(offer.gtin), dict[str, Candidate]()
        shared = Counter(one for word in sorted(words) for one in self._postings.get(word, [])[:200])
        for one, _ in shared.most_common(5):
            theirs = _words(self._products[one])
            if (score := len(words & theirs) / len(words | theirs)) >= 0.5:
                found[one] = Candidate(one, score, score, "words", score < 0.8, ("similar names",))
        for key in reversed(shared_keys(offer)):
            basis = key.split()[0]
            reason = "same GTIN" if basis == "gtin" else "same brand and MPN"
            found |= {one: Candidate(one, 1.0, 1.0, basis, False, (reason,)) for one in self._postings.get(key, [])}
        kept = [
            one
            for one in found.values()
            if not gtin or public_gtin(self._products[one.product_id].gtin) in (None, gtin)
        ]
        return tuple(sorted(kept, key=lambda one: (-one.score, one.product_id))[:3])
