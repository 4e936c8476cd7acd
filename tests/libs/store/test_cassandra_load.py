import random

from evercrawl_store.cassandra_load import MOST_CALLS, SECOND_TRY_SECONDS, SLOW_SECONDS, Load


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
