"""A trap is cut even while the product-extractor is far behind."""

import random

import pytest

from evercrawl_core.contracts.records.frontier import Verdict
from support.partition import SHOP, Partition


def links_of(path):
    """One filter is named as the section is, so a segment can repeat."""
    if not path.startswith("c"):
        return [] if path else ["c"]
    chosen = path.split("/")[1:]
    filters = ["/".join(["c", *sorted([*chosen, name])]) for name in "abcdefghijkl" if name not in chosen]
    return filters + [f"p/{number}" for number in range(30)]


@pytest.mark.parametrize("seed", range(12))
def test_filters_that_stack_in_the_path_cost_few_pages(seed):
    partition, dice = Partition(), random.Random(seed)
    partition.order(rate=200, max_pages=400)
    requests, verdicts = [], []
    while not partition.ended:
        requests += partition.turn(0.4)
        dice.shuffle(requests)
        for _ in range(dice.randint(0, len(requests))):
            request = requests.pop()
            path = request.url.removeprefix(SHOP)
            partition.report(request, links=links_of(path), fingerprint=path)
            verdicts.append(Verdict(request.ticket, int(path.startswith("p/")), product=path * path.startswith("p/")))
        while verdicts and dice.random() < 0.06 * (seed + 1):
            partition.receive(verdicts.pop(dice.randrange(len(verdicts))))

    (run,) = partition.ended
    assert (run.state, run.counts["product"]) == ("complete", 30)
    assert run.counts["no_product"] < 170
