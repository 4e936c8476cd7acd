"""Fetches a single page as a crawl would: under robots.txt and the address guard, following redirects."""

import math
import time
from dataclasses import replace
from typing import Any

from evercrawl_core.patterns import matches
from evercrawl_core.records import Access, Request, Response, Seed, Ticket, UrlKind
from evercrawl_core.seed_parts import access_of
from evercrawl_core.settings import Settings
from evercrawl_core.stage import Tenure
from evercrawl_core.topics import Topic
from evercrawl_core.urls import host_of, hostname_of, site_of, url_key
from evercrawl_fetcher.equipment import Equipment
from evercrawl_fetcher.fetcher import Fetcher
from evercrawl_fetcher.rendering.browser_pool import BrowserPool

RATE = 5.0
WAIT_SECONDS = 120


class _Catch:
    response: Response

    async def send(self, topic: Topic, record: Any) -> None:
        self.response = record


async def fetch_one(url: str, seed: Seed, settings: Settings) -> Response:
    outbox, browsers = _Catch(), BrowserPool(settings)
    stage = Fetcher(outbox, Tenure(-math.inf), Equipment.of(settings, {hostname_of(url)}), browsers).stage()
    ticket = Ticket(site_of(url), "inspect", url_key(url), 1)
    request = Request(ticket, url, [host_of(url)], UrlKind.SEED, RATE, time.time() + WAIT_SECONDS)
    access = access_of(seed) if site_of(seed.url) == site_of(url) else Access()  # its secrets are for its own site
    try:
        await stage.handle(replace(request, access=access, render=matches(seed.render, url)))
    finally:
        await browsers.aclose()
        if stage.close:
            await stage.close()
    return outbox.response
