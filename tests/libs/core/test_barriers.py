"""A partition's records are handled many at once, in any order that their barriers allow."""

import asyncio
import itertools

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.kafka.assignment import Assignment
from evercrawl_core.runtime.kafka.breaker import Breaker
from evercrawl_core.runtime.kafka.stage_worker import StageWorker
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.stage import Stage

PLAIN, OF_ITS_KEY, OF_ALL = b"plain", b"key", b"all"


def steps_of(records, concurrency):
    """Each record is a key, a kind and how long it takes. Gives when each began and when it ended."""
    began, ended, clock = {}, {}, itertools.count()

    async def handle(message):
        began[message.offset] = next(clock)
        for _ in range(records[message.offset][2]):
            await asyncio.sleep(0)
        ended[message.offset] = next(clock)

    async def work():
        barriers = {
            "is_barrier": lambda one: one.value == OF_ALL,
            "is_key_barrier": lambda one: one.value == OF_ITS_KEY,
        }
        stage, assignment = Stage(handle, (), concurrency, **barriers), Assignment(Topic.PRODUCTS, 0, 1, print)
        worker = StageWorker("writer", assignment, stage, Decoder(), None, Breaker("writer", 10))
        for offset, (key, kind, _) in enumerate(records):
            worker.accept(Message(offset, key, kind, {}))
        for _ in range(10_000):
            if not worker.held:
                return
            await asyncio.sleep(0)
        raise AssertionError("the worker is stuck")

    asyncio.run(work())
    return began, ended


keys, kinds = st.sampled_from([b"a", b"b", None]), st.sampled_from([PLAIN, PLAIN, OF_ITS_KEY, OF_ALL])


@given(st.lists(st.tuples(keys, kinds, st.integers(0, 9)), max_size=20), st.integers(1, 8))
def test_no_record_passes_a_barrier_that_concerns_it_and_those_of_a_key_begin_in_order(records, concurrency):
    began, ended = steps_of(records, concurrency)
    for (earlier, (key, kind, _)), (later, (other_key, other_kind, _)) in itertools.combinations(enumerate(records), 2):
        if OF_ALL in (kind, other_kind) or (key == other_key and OF_ITS_KEY in (kind, other_kind)):
            assert ended[earlier] < began[later]
        elif key == other_key:
            assert began[earlier] < began[later]


def test_a_long_barrier_of_one_key_holds_up_no_other():
    _, ended = steps_of([(b"a", OF_ITS_KEY, 100), (b"a", PLAIN, 0), (b"b", PLAIN, 0), (b"b", OF_ITS_KEY, 0)], 8)
    assert sorted(ended, key=ended.get) == [2, 3, 0, 1]
