"""Fetches a single page as a crawl would: under robots.txt and the address guard, following redirects."""

import math
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any, NoReturn

from evercrawl_core.contracts.records.requests import Access, Request, UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership, stage_for
from evercrawl_core.seeds.request_options import access_of
from evercrawl_core.web.patterns import matches
from evercrawl_core.web.urls import host_of, hostname_of, site_of, url_key
from evercrawl_fetcher.service import Browser, fetcher_and_renderer

RATE = 5.0
WAIT_SECONDS = 120


class _Catch:
    response: Response

    async def send(self, topic: Topic, record: Any) -> None:
        self.response = record


def _no_store(*_: object) -> NoReturn:
    raise AssertionError("a fetcher has no use for the store")


async def fetch_one(url: str, seed: Seed, settings: Settings) -> Response:
    outbox, fetcher = _Catch(), fetcher_and_renderer(Browser.WHEN_NEEDED, {hostname_of(url)})
    ticket = Ticket(site_of(url), "inspect", url_key(url), 1)
    request = Request(ticket, url, [host_of(url)], UrlKind.SEED, RATE, time.time() + WAIT_SECONDS)
    access = access_of(seed) if site_of(seed.url) == site_of(url) else Access()  # its secrets are for its own site
    async with AsyncExitStack() as cleanup:
        stage = stage_for(await fetcher.start(Resources(settings, outbox, cleanup, _no_store)), Ownership(-math.inf))
        if stage.close:
            cleanup.push_async_callback(stage.close)
        await stage.handle(replace(request, access=access, render=matches(seed.render, url)))
    return outbox.response
