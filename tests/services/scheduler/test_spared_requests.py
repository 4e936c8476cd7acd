"""Which URLs a run need not request, and what it tells the writer of them."""

import pytest

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_core.contracts.records.products import Absence
from evercrawl_core.contracts.records.seeds import Seed, SeedPast
from evercrawl_scheduler import scheduler
from evercrawl_scheduler.discovery.page_roles import keep_as_product
from evercrawl_scheduler.seeds.orders import order_for, with_past
from support.partition import SHOP, Partition


def knowing(paths, **options):
    partition = Partition()
    past = SeedPast(due_at=partition.now, runs=1, pages={SHOP + path: 0 for path in paths})
    partition.receive(with_past(order_for(Seed(SHOP, sitemaps=False, **options), 1), past))
    return partition


def absences_of(partition):
    return [(one.url, one.outcome) for one in partition.records if isinstance(one, Absence)]


@pytest.mark.parametrize("rows_a_turn", [1, 1000], ids=["not yet recalled", "queued"])
def test_each_known_product_is_found_gone_though_another_url_redirects_to_it(monkeypatch, rows_a_turn):
    monkeypatch.setattr(scheduler, "CURSOR_ROWS", rows_a_turn)
    paths = [f"p/{number}" for number in range(20)]
    partition, gone = knowing(paths), set()
    seed, *requests = partition.turn()
    waiting = sorted({SHOP + path for path in paths} - {request.url for request in requests})
    partition.report(seed, final_url=waiting[0])
    partition.receive(Verdict(seed.ticket, 0))
    while not partition.ended:
        for request in requests:
            partition.report(request, Outcome.NOT_FOUND)
        requests = partition.turn(1)
        gone |= set(absences_of(partition))

    assert gone == {(SHOP + path, Outcome.NOT_FOUND) for path in paths}


def test_a_late_report_of_a_redirect_to_its_own_page_is_counted_once():
    partition = Partition()
    partition.order()
    partition.answer(*partition.turn(), links=["a"])
    (request,) = partition.turn()
    partition.report(request, Outcome.NOT_NOW)  # from a fetcher that then died, so that the next one fetched it
    partition.report(request, final_url=f"{request.url}?utm_source=shop")
    partition.receive(Verdict(request.ticket, 1))
    partition.turn()

    assert [(run.state, run.counts) for run in partition.ended] == [("complete", {"no_product": 1, "product": 1})]


def test_a_link_is_spared_its_request_and_a_sitemap_is_not():
    partition = Partition()
    partition.order(sitemaps=True)
    (seed,) = partition.turn()
    partition.report(seed, links=["a", "b"], sitemaps=[SHOP + "index.xml"])
    index, a, b = partition.turn()
    partition.report(index, Outcome.SITEMAP, sitemaps=[SHOP + "products.xml"], fingerprint="")
    partition.report(a, Outcome.NOT_HTML, final_url=SHOP + "products.xml")
    partition.report(b, links=["c"], final_url=SHOP + "c")

    assert [request.url for request in partition.turn()] == [SHOP + "products.xml"]


def test_a_seeds_own_page_is_not_reported_as_excluded():
    partition = knowing(["", "p/1"], max_depth=1)
    assert [request.url for request in partition.turn()] == [SHOP]
    assert absences_of(partition) == [(SHOP + "p/1", Outcome.EXCLUDED)]


def test_a_run_ends_though_a_moved_product_leads_to_another_that_has_moved():
    partition, urls = knowing([]), [SHOP + "p", "https://de.shop.example/p"]
    state = partition.scheduler.state
    for url, final_url in (urls, reversed(urls)):
        row = keep_as_product(state, state.seeds[1], url)
        row.final_url = final_url
        state.save(row)
    partition.finish(offers=1)

    assert [run.state for run in partition.ended] == ["complete"]
