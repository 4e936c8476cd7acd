"""Runs the matcher over a task in steps, so that the comparing is done once for any number of models."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np

from evercrawl_matching.catalog import Catalog
from evercrawl_matching.decision import decide
from evercrawl_matching.items import Candidate
from evercrawl_matching.reading.wording import read_wording
from evercrawl_matching.scoring.pair_features import FEATURES
from evercrawl_matching.scoring.trees import Trees
from evercrawl_matching.shortlist import shortlist
from training.matching.samples import thinned, tiny_tasks
from training.matching.sets import Pairs, Task

TINY_TASKS = 200


class Compared:
    def __init__(self, task: Task) -> None:
        self.task = task
        catalog = Catalog(task.products)
        self.is_small = catalog.is_small
        self.pairs, features = catalog.compare([read_wording(offer) for offer in task.offers])
        self.features = np.array(features, np.float32).reshape(-1, len(FEATURES))
        self.ids = [(pair.product.item.id, pair.offer.item.id) for pairs in self.pairs for pair in pairs]
        self.labels = np.array([ids in task.gold for ids in self.ids], bool)

    def shops(self, model: Trees) -> list[dict[str, tuple[Candidate, ...]]]:
        """Each shop's shortlists."""
        shops = defaultdict[str, dict[str, tuple[Candidate, ...]]](dict)
        scores = iter(model.chances(self.features))
        for offer, pairs in zip(self.task.offers, self.pairs, strict=True):
            if candidates := shortlist(pairs, list(islice(scores, len(pairs))), self.is_small):
                shops[self.task.sites[offer.id]][offer.id] = candidates
        return list(shops.values())

    def certain(self, pair_model: Trees, rivals_model: Trees) -> Pairs:
        matches = (match for shop in self.shops(pair_model) for match in decide(shop, rivals_model).items())
        return {(match.product_id, offer_id) for offer_id, match in matches if match.is_certain}


@dataclass(frozen=True)
class Examples:
    """All that one set teaches."""

    whole: Compared
    thinned: Compared
    tiny: list[Compared]

    def weighted(self) -> list[tuple[list[Compared], float]]:
        return [([self.whole], 0.7), ([self.thinned], 0.15), (self.tiny, 0.15)]


def examples_of(task: Task) -> Examples:
    random, whole = Random(0), Compared(task)
    tiny = tiny_tasks(task, set(whole.ids), TINY_TASKS, random)
    return Examples(whole, Compared(thinned(task, random)), [Compared(one) for one in tiny])
