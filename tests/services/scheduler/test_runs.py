from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_core.contracts.records.status import SeedStatus
from evercrawl_scheduler.frontier.leases import REPORT_SECONDS, VERDICT_SECONDS
from evercrawl_scheduler.runs.end import STOP_SECONDS
from support.partition import SHOP, Partition


def opened(links=(), **seed):
    """A run whose seed has been answered."""
    partition = Partition()
    partition.order(**seed)
    partition.answer(*partition.turn(), links=links)
    return partition


def test_a_run_ends_only_with_every_report_and_every_verdict():
    partition = opened(["a", "b"])
    a, b = partition.turn()
    partition.report(a)
    partition.receive(Verdict(b.ticket, 1))
    partition.receive(Verdict(a.ticket, 0))
    partition.turn()
    assert partition.ended == []

    partition.report(b)
    partition.turn()
    assert [run.counts for run in partition.ended] == [{"no_product": 2, "product": 1}]


def test_of_two_reports_the_first_outcome_wins_and_the_links_of_both_count():
    partition = opened(["a", "slow"])
    a, _ = partition.turn()
    partition.report(a, Outcome.NOT_FOUND)
    partition.report(a, links=["b"])

    assert [request.url for request in partition.turn()] == [SHOP + "b"]
    assert next(iter(partition.scheduler.state.runs.values())).counts == {"no_product": 1, "not_found": 1}


def test_a_lease_expires_only_once_caught_up_doubles_and_is_no_attempt():
    partition = opened(["a"])
    (request,) = partition.turn()
    assert partition.turn(REPORT_SECONDS * 1.5, caught_up=False) == []

    for doubling in range(1, 6):
        assert request.drop_after < partition.now
        (again,) = partition.turn()
        assert again.ticket.release == request.ticket.release + 1
        assert partition.turn(REPORT_SECONDS * 2**doubling * 0.99) == []
        partition.now += REPORT_SECONDS * 2**doubling * 0.1
        request = again
    partition.answer(request, offers=1)
    partition.turn()
    assert partition.ended[0].state == "complete"


def test_a_page_that_expired_with_no_verdict_is_fetched_again():
    partition = opened(["a"])
    partition.report(*partition.turn())
    assert partition.turn(VERDICT_SECONDS - 1) == []
    assert [request.url for request in partition.turn(2)] == [SHOP + "a"]


def test_a_cancel_waits_a_bounded_time_for_verdicts():
    partition = opened(["a"])
    partition.report(*partition.turn())
    partition.order(action="cancel")
    partition.turn(STOP_SECONDS - 1)
    assert partition.ended == []

    partition.turn(2)
    assert (partition.ended[0].state, partition.ended[0].counts["unjudged"]) == ("cancelled", 1)


def test_errors_slow_a_host_and_sixty_answers_undo_it():
    partition, rates = opened(map(str, range(200)), rate=40), []
    while requests := partition.turn():
        for request in requests:
            rates.append(request.rate)
            if len(rates) <= 8:
                partition.report(request, Outcome.SERVER_ERROR)
            else:
                partition.answer(request)
            answered = len(rates) - 8
        if answered >= 60:
            break
    assert min(rates) < 10
    assert {request.rate for request in partition.turn()} == {40}


def test_a_hold_outlives_its_scheduler_and_the_host_is_slowed_after_it():
    partition = opened(["a", "b"], rate=10)
    a, b = partition.turn()
    partition.report(a, Outcome.THROTTLED, retry_after=120)
    partition.report(b, Outcome.NOT_NOW, retry_after=120)
    partition.turn()
    partition.take_over()

    assert partition.turn(119) == []
    assert [request.rate for request in partition.turn(2)] == [5]


def test_a_host_that_never_lets_up_ends_its_run(monkeypatch):
    monkeypatch.setattr("support.partition.SHOP", "https://budget-golf.example/")
    partition = opened(map(str, range(100)))
    for _ in range(200):
        for request in partition.turn(30):
            partition.report(request, Outcome.THROTTLED)

    (run,) = partition.ended
    assert (run.state, sum(run.counts.values())) == ("blocked", 101)
    assert "budget-golf.example kept refusing" in run.reason
    assert "budget_spent" not in run.causes


def test_the_window_starts_small_and_grows_to_ten_seconds_of_work():
    partition = opened(map(str, range(3000)), rate=20)
    out, sizes = [], []
    for _ in range(60):
        out += partition.turn(1)
        sizes.append(len(out))
        for _ in range(min(20, len(out))):
            partition.answer(out.pop(0))

    assert sizes[0] < 10
    assert 150 < max(sizes) <= 200


def test_opening_and_clearing_a_large_run_go_by_cursor():
    partition = opened(map(str, range(6000)), rate=10_000)
    partition.finish(offers=1)
    partition.largest_commit = 0

    partition.order(action="run")
    out = [request for _ in range(8) for request in partition.turn()]
    assert next(iter(partition.scheduler.state.runs.values())).admitted == 6001
    partition.order(action="remove")
    for request in out:
        partition.answer(request)
    for _ in range(10):
        partition.turn()

    assert list(partition.changelog) == ["inbox"]
    assert partition.largest_commit < 2100


@given(st.lists(st.sets(st.integers(0, 11)), min_size=12, max_size=12), st.randoms(use_true_random=True))
def test_each_reachable_url_gets_one_outcome_in_any_order_of_repeats_refusals_and_takeovers(graph, random):
    partition = Partition()
    partition.order(url=SHOP + "0", rate=100)
    pending = []
    for step in range(5000):
        for request in partition.turn(random.choice([0, 1, 700]) if step < 60 else 1):
            if step < 60 and random.random() < 0.2:
                pending.append((partition.report, request, Outcome.NOT_NOW))
                continue
            page = int(request.url.removeprefix(SHOP))
            report = (partition.report, request, Outcome.FETCHED, [str(link) for link in graph[page]])
            pending += [report, (partition.receive, Verdict(request.ticket, page % 2))] * random.choice([1, 1, 2])
        if partition.ended:
            break
        if step < 60 and random.random() < 0.1:
            partition.take_over()
        if pending:
            deliver, *arguments = pending.pop(random.randrange(len(pending)))
            deliver(*arguments)

    reachable = {0}
    for _ in graph:
        reachable = reachable.union(*(graph[page] for page in reachable))
    (run,) = partition.ended
    assert run.state == "complete"
    assert (sum(run.counts.values()), run.counts.get("product", 0)) == (len(reachable), sum(p % 2 for p in reachable))


def test_a_second_fetch_is_counted_and_a_replayed_report_is_not():
    partition = Partition()
    partition.order()
    (request,) = partition.turn()
    before = REGISTRY.get_sample_value("evercrawl_refetches_total")
    for fetched_at in (5.0, 5.0, 6.0):
        partition.report(request, fetched_at=fetched_at)
    assert REGISTRY.get_sample_value("evercrawl_refetches_total") == before + 1


def test_a_run_names_the_last_failure_while_it_waits_and_when_it_is_cancelled():
    partition = opened(["a"])
    partition.report(*partition.turn(), Outcome.SECRETS_UNREADABLE, detail="no such name")
    (run,) = partition.scheduler.state.runs.values()
    failure = f"the last try of {SHOP}a failed: the seed's secrets cannot be read, so nothing was sent (no such name)"
    assert partition.scheduler.status_of(run).reason == f"waiting to try again; {failure}"

    partition.order(action="cancel")
    partition.turn()
    assert partition.ended[0].reason == f"cancelled; {failure}"


def test_a_host_that_keeps_refusing_holds_its_seed_until_it_answers():
    partition, holds = opened(map(str, range(100))), []
    for is_refusing in [True] * 6 + [False] * 2:
        for request in partition.turn(60):
            partition.report(request, Outcome.THROTTLED if is_refusing else Outcome.NOT_FOUND)
        holds += [record.hold for record in partition.records if isinstance(record, SeedStatus)]
    assert "refuses requests or does not answer, and is left alone until 2027-01-01 00:" in holds[-2]
    assert holds[-1] is None
