"""Runs the extractor on an example, and keeps the rival answers that it had at each decision."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.decide.ranker import Option, Ranker, Rankers
from evercrawl_extraction.extraction import read_page
from training.examples import Example


class Contest(NamedTuple):
    decision: str
    features: list[dict[str, float]]  # of each rival
    is_right: list[bool]
    shop: str
    version: str
    weight: float


class _Recorder(Ranker):
    def __init__(self, ranker: Ranker, is_a_product: bool | None) -> None:
        self.calls: list[Sequence[Option[Any]]] = []
        self._ranker, self._is_a_product = ranker, is_a_product

    def rank(self, options: Sequence[Option[Any]]) -> list[Option[Any]]:
        self.calls.append(options)
        return [Option(True, {}, chance=1.0)] if self._is_a_product else self._ranker.rank(options)


def contests_in(example: Example, rankers: Rankers) -> list[Contest]:
    """A product's page is read to the end, even if today's weights take it for another kind."""
    is_a_product = True in example.accepted.get("kind", {True})
    recorders = {name: _Recorder(ranker, is_a_product and name == "kind") for name, ranker in rankers.items()}
    read_page(HtmlPage(example.html), example.url, rankers=recorders)
    contests = []
    for decision, accepted in example.accepted.items():
        for options in recorders[decision].calls:
            is_right = [one.answer in accepted for one in options]
            if decision == "price" and not any(is_right):  # what cannot be found had better not be guessed
                is_right = [one.answer is None for one in options]
            if any(is_right) and not all(is_right):
                features = [{name: float(value) for name, value in one.features.items() if value} for one in options]
                contests.append(Contest(decision, features, is_right, example.shop, example.version, example.weight))
    return contests
