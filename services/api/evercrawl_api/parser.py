"""The API's parser process. A page or a rule may hang or bloat one, so neither is evaluated in the API's own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from evercrawl_core.runtime.parsers.call import call_parser
from evercrawl_core.runtime.parsers.protocol import PARSE_SECONDS

A = TypeVar("A")
T = TypeVar("T")
_turns = ThreadPoolExecutor(1, "parser")  # a pod has memory for one, and those who wait for it hold no thread


async def parse(function: Callable[[A], T], argument: A, seconds: float = PARSE_SECONDS) -> T:
    """Any event loop may call it. Raises BadRecordError where the function fails in any way."""
    return await asyncio.wrap_future(_turns.submit(call_parser, function, argument, seconds))
