"""Fetches a single page as a crawl would: under robots.txt and the address guard, following redirects."""

import math
import time
from typing import Any

from evercrawl_core.records import Request, Response, Ticket
from evercrawl_core.stage import Tenure
from evercrawl_core.topics import Topic
from evercrawl_core.urls import host_of, site_of, url_key
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.capacity import Capacity
from evercrawl_fetcher.fetcher import Fetcher

RATE = 2.0
WAIT_SECONDS = 120


class _Catch:
    response: Response

    async def send(self, topic: Topic, record: Any) -> None:
        self.response = record


async def fetch_one(url: str, guard: AddressGuard, agent: str) -> Response:
    outbox = _Catch()
    stage = Fetcher(outbox, Tenure(-math.inf), guard, agent, Capacity()).stage()
    ticket = Ticket(site_of(url), "inspect", url_key(url), 1)
    try:
        await stage.handle(Request(ticket, url, [host_of(url)], True, RATE, time.time() + WAIT_SECONDS))
    finally:
        if stage.close:
            await stage.close()
    return outbox.response
