"""How much a word says, by how few of the catalogue's products have it."""

import math
from collections import Counter
from collections.abc import Iterable

from evercrawl_matching.index import UNSEEN_TEXTS
from evercrawl_matching.reading.description import Description


class Rarity(dict[str, float]):
    """From 1 for a word that at most one product has, towards 0 for one that all have."""

    def __init__(self, products: Iterable[Description]) -> None:
        counts, self.products = Counter[str](), 0
        for product in products:
            counts.update(product.known.union([code.text for code in product.codes]))
            self.products += 1
        scale = math.log(self.products + UNSEEN_TEXTS)
        super().__init__((word, 1 - math.log(count) / scale) for word, count in counts.items())

    def __missing__(self, word: str) -> float:
        return 1.0
