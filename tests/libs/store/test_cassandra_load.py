import random
from types import SimpleNamespace

import pytest
from cassandra.policies import TokenAwarePolicy

from evercrawl_store.cassandra_load import MOST_CALLS, SECOND_TRY_SECONDS, SLOW_SECONDS, Load, SilentNodesLast


def after(calls, seconds_of, load=None):
    load = load or Load()
    for _ in range(calls):
        load.note(seconds_of(load))
    return load


def test_one_frozen_node_of_three_slows_nothing_down():
    dice = random.Random(1)
    load = after(5000, lambda load: 0.01 + load.patience * (dice.random() < 1 / 3))
    assert (load.calls > MOST_CALLS * 0.9, load.patience) == (True, SECOND_TRY_SECONDS)


def test_a_saturated_cassandra_gets_only_the_calls_that_it_can_answer_in_time_until_it_recovers():
    calls_a_second, waits = 100, []

    def wait_in_its_queue(load):
        waits.append(load.calls / calls_a_second)
        return waits[-1]

    load = after(2000, wait_in_its_queue)
    assert max(waits[200:]) < 2 * SLOW_SECONDS
    assert after(1000, lambda _: 0.005, load).calls == MOST_CALLS


@pytest.mark.parametrize(
    ("open_calls", "plan"),
    [((0, 0, 0), "abc"), ((3, 0, 0), "abc"), ((4, 0, 0), "bca"), ((50, 30, 40), "abc"), ((30, 90, 40), "acb")],
)
def test_a_node_is_asked_last_only_if_it_has_far_more_unanswered_calls_than_its_peers(monkeypatch, open_calls, plan):
    monkeypatch.setattr(TokenAwarePolicy, "make_query_plan", lambda *_: iter("abc"))
    policy, pools = (
        SilentNodesLast(),
        {node: {"in_flights": [count]} for node, count in zip("abc", open_calls, strict=True)},
    )
    policy.session = SimpleNamespace(get_pool_state=lambda: pools)
    assert "".join(policy.make_query_plan()) == plan
