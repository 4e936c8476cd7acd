import asyncio
import os
import time
from contextlib import aclosing

import pytest

from evercrawl_core.errors import BadRecordError
from evercrawl_core.parser_pool import ParserPool


@pytest.mark.parametrize(
    ("function", "argument", "reason"),
    [(os._exit, 3, "died"), (time.sleep, 60, "took more than 1 s"), (int, "x", "raised ValueError")],
)
def test_a_page_that_breaks_its_parser_costs_only_that_page(function, argument, reason):
    async def scenario():
        async with aclosing(ParserPool(1, seconds=1)) as pool:
            return await asyncio.gather(pool.run(function, argument), pool.run(len, "abc"), return_exceptions=True)

    failure, after = asyncio.run(scenario())
    assert isinstance(failure, BadRecordError)
    assert (reason in str(failure), after) == (True, 3)
