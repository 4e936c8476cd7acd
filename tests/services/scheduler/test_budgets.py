"""A budget goes to products, in whatever order the answers come."""

import random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_scheduler.discovery.url_shapes import ParsedUrl, has_grown
from evercrawl_scheduler.frontier import admission
from support.partition import SHOP, Partition

PAGES, PER_PAGE, FILTERS = 8, 6, 12


@pytest.mark.parametrize("seed", range(20))
def test_filters_that_show_nothing_new_cost_no_more_than_their_trial(seed):
    dice, partition = random.Random(seed), Partition()
    spelling = dice.choice(["c/tea?f{}=1", "c/tea/f{}", "c/tea?f{}=1&sort=new", "find?f{}=1"])
    listing = ["c/tea", *map(dice.choice(["c/tea?page={}", "c/tea/page/{}"]).format, range(2, PAGES + 1))]
    partition.order(rate=100, max_pages=1 + PAGES + PAGES * PER_PAGE + FILTERS + 2)
    waiting = []
    while waiting := waiting + partition.turn(0.1):
        request = waiting.pop(dice.randrange(len(waiting)))
        path = request.url.removeprefix(SHOP)
        number = listing.index(path) if path in listing else 0
        shown = [f"p/{number}-{place}" for place in range(PER_PAGE)]
        links = [*map(spelling.format, range(FILTERS)), *shown, *listing[number + 1 : number + 2]]
        partition.report(request, links=[] if path.startswith("p/") else links if path else ["c/tea"])
        partition.receive(Verdict(request.ticket, path.startswith("p/"), product=path * path.startswith("p/")))

    assert partition.ended[0].counts["product"] == PAGES * PER_PAGE


def test_a_run_whose_budget_is_raised_still_tells_what_it_left_out(monkeypatch):
    monkeypatch.setattr(admission, "SPARE_URLS", 0)
    partition = Partition()
    partition.order(max_pages=5)
    partition.answer(partition.turn()[0], links=[f"p/{number}" for number in range(30)])
    partition.order(max_pages=100)
    partition.finish(offers=1)

    (run,) = partition.ended
    assert (run.state, run.causes, run.counts["product"], run.counts["skipped"]) == (
        "partial",
        ["budget_spent"],
        10,
        20,
    )


@given(st.lists(st.text("abcé1-", min_size=1), min_size=1, max_size=5, unique=True), st.sampled_from(["/{}", "&{}=1"]))
def test_only_a_third_copy_makes_a_url_grown(words, copy):
    start = SHOP + "/".join(map(quote, words)) + "?" * ("=" in copy)
    first, second, third = (ParsedUrl.of(start + copy.format("more") * count, ()) for count in (1, 2, 3))
    other = ParsedUrl.of(start + copy.format("more") * 2 + copy.format("other"), ())

    assert has_grown(third, second.parts)
    assert not any(has_grown(link, page.parts) for link, page in ((second, first), (other, second), (second, third)))
