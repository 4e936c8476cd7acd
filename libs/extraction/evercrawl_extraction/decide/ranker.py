"""Turns the features of rival answers into their chances, with the weights that `training/` has fitted."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import exp
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Features = Mapping[str, Any]  # numbers, or whatever is true or false
DECISIONS = ("price", "sku", "stock", "kind")


@dataclass(slots=True, eq=False)
class Option(Generic[T]):
    answer: T
    features: Features
    basis: Any = None  # what on the page it comes from
    chance: float = 0.0  # of its answer, which other options may give too


class Ranker:
    """An option's score is the sum of its features' weights, and its odds are e to that power."""

    def __init__(self, weights: dict[str, float]) -> None:
        self._weights = weights

    def rank(self, options: Sequence[Option[T]]) -> list[Option[T]]:
        """The likeliest answer first, by its likeliest option."""
        scores = [self._score(one.features) for one in options] if len(options) > 1 else [0.0]
        odds = [exp(score - max(scores)) for score in scores]
        chances: dict[T, float] = {}
        for one, own in zip(options, odds, strict=True):
            chances[one.answer] = chances.get(one.answer, 0) + own / sum(odds)
        for one in options:
            one.chance = chances[one.answer]
        return [one for one, _ in sorted(zip(options, odds, strict=True), key=lambda pair: (-pair[0].chance, -pair[1]))]

    def _score(self, features: Features) -> float:
        return sum(self._weights.get(name, 0.0) * float(value) for name, value in features.items() if value)


Rankers = Mapping[str, Ranker]
FITTED: Rankers = {
    name: Ranker(json.loads((files(__package__) / "weights" / f"{name}.json").read_text())) for name in DECISIONS
}
