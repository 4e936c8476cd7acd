import asyncio

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.errors import UnavailableError
from evercrawl_store.write_batches import MAX_BYTES, MAX_WRITES, ROW_BYTES, WriteBatches


@given(st.lists(st.tuples(st.sampled_from([1, 900, 2500, 9000]), st.integers(0, 3), st.booleans()), max_size=40))
def test_a_write_is_sent_once_within_the_limits_and_shares_the_fate_of_its_batch(writes):
    sent, stored = [], set()

    async def send(numbers):
        sent.append(list(numbers))
        await asyncio.sleep(0)
        if any(writes[number][2] for number in numbers):
            raise UnavailableError
        stored.update(numbers)

    async def write(batches, number):
        size, turns, _ = writes[number]
        for _ in range(turns):
            await asyncio.sleep(0)
        try:
            await batches.write(number, size)
        except UnavailableError:
            assert number not in stored
        else:
            assert number in stored

    async def write_all():
        batches = WriteBatches(send)
        await asyncio.gather(*(write(batches, number) for number in range(len(writes))))

    asyncio.run(write_all())
    assert sorted(number for batch in sent for number in batch) == list(range(len(writes)))
    for batch in sent:
        size = sum(writes[number][0] + ROW_BYTES for number in batch)
        assert len(batch) == 1 or (len(batch) <= MAX_WRITES and size <= MAX_BYTES)
    if [write[:2] for write in writes[:2]] == [(1, 0), (1, 0)]:
        assert any(batch[:2] == [0, 1] for batch in sent)
