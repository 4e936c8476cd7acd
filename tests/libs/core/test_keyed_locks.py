import asyncio
import itertools

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.runtime.concurrency import KeyedLocks

keys, steps = st.sets(st.sampled_from("abc")), st.integers(0, 9)


@given(st.lists(st.tuples(keys, steps, st.none() | steps), max_size=8))
def test_callers_that_share_a_key_go_in_turn_whichever_of_them_are_cancelled(callers):
    """Each has its keys, how long it holds them, and when it is cancelled."""
    locks, clock, began, ended = KeyedLocks(), itertools.count(), {}, {}

    async def call(number, keys, length):
        async with locks.of(keys):
            began[number] = next(clock)
            try:
                for _ in range(length):
                    await asyncio.sleep(0)
            finally:
                ended[number] = next(clock)

    async def scenario():
        tasks = [asyncio.create_task(call(number, *caller[:2])) for number, caller in enumerate(callers)]
        for step in range(100):
            await asyncio.sleep(0)
            for task, (*_, cancelled_at) in zip(tasks, callers, strict=True):
                if cancelled_at == step:
                    task.cancel()
        assert all(task.done() for task in tasks)

    asyncio.run(scenario())
    for earlier, later in itertools.combinations(sorted(began), 2):
        if callers[earlier][0] & callers[later][0]:
            assert ended[earlier] < began[later]
