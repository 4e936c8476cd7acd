import asyncio
import os
import time
from contextlib import aclosing

import pytest

from evercrawl_core.errors import BadRecordError, ParserLostError, TooLargeError
from evercrawl_core.runtime.parsers.call import call_parser
from evercrawl_core.runtime.parsers.pool import ParserPool


@pytest.mark.parametrize(
    ("function", "argument", "reason"),
    [(os._exit, 3, "died"), (time.sleep, 60, "took more than 1 s"), (int, "x", "raised ValueError")],
)
def test_a_page_that_breaks_its_parser_costs_only_that_page(function, argument, reason):
    async def scenario():
        async with aclosing(ParserPool(1, seconds=1)) as pool:
            calls = (pool.run(len, "ab"), pool.run(function, argument), pool.run(len, "abc"))
            return await asyncio.gather(*calls, return_exceptions=True)

    before, failure, after = asyncio.run(scenario())
    assert isinstance(failure, BadRecordError)
    assert (before, reason in str(failure), after) == (2, True, 3)


def test_each_caller_gets_its_own_answer_though_others_give_up():
    async def scenario():
        async with aclosing(ParserPool(2)) as pool:
            tasks = [asyncio.create_task(pool.run(str, number)) for number in range(50)]
            await asyncio.sleep(0.01)  # some are with a worker, and the others wait
            for task in tasks[::3]:
                task.cancel()
            return await asyncio.gather(*tasks, return_exceptions=True)

    answers = asyncio.run(scenario())
    assert [answers[number] for number in range(50) if number % 3] == [str(n) for n in range(50) if n % 3]


def test_few_calls_are_spread_over_the_workers():
    async def scenario():
        async with aclosing(ParserPool(2)) as pool:
            await pool.warm_up()
            return await asyncio.gather(*(pool.run(os.readlink, "/proc/self") for _ in range(2)))

    assert len(set(asyncio.run(scenario()))) == 2


def test_a_call_that_outgrows_its_worker_is_too_large_and_those_around_it_are_answered():
    async def scenario():
        async with aclosing(ParserPool(1)) as pool:
            hoard = "len([bytearray(2**20) for _ in range({})])"
            calls = (pool.run(eval, hoard.format(mebibytes)) for mebibytes in (1, 800, 2, 300, 3))
            return await asyncio.gather(*calls, pool.run(bytearray, 2**30), return_exceptions=True)

    answers = [TooLargeError if isinstance(one, TooLargeError) else one for one in asyncio.run(scenario())]
    assert answers == [1, TooLargeError, 2, 300, 3, TooLargeError]


def test_a_call_may_have_less_time_than_a_page():
    with pytest.raises(ParserLostError, match=r"more than 0\.2 s"):
        call_parser(time.sleep, 20, 0.2)
    assert call_parser(abs, -1) == 1
