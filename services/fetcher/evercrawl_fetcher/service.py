from collections.abc import Collection
from contextlib import aclosing
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stages


class Browser(Enum):
    """When a fetcher starts its browser."""

    NEVER = auto()
    AT_ONCE = auto()
    WHEN_NEEDED = auto()
    IF_POSSIBLE = auto()  # when needed; where it cannot start, only its pages fail


async def _start(browser: Browser, typed_hostnames: Collection[str], resources: Resources[Any]) -> Stages:
    from evercrawl_fetcher.dependencies import Dependencies
    from evercrawl_fetcher.fetcher import Fetcher
    from evercrawl_fetcher.rendering.browser_pool import BrowserPool

    dependencies, browsers = Dependencies.of(resources.settings, typed_hostnames, resources.live_concurrency), None
    if browser != Browser.NEVER:
        browsers = BrowserPool(resources.settings, is_optional=browser == Browser.IF_POSSIBLE)
        await resources.cleanup.enter_async_context(aclosing(browsers))
        if browser == Browser.AT_ONCE:
            await browsers.warm_up()
    return lambda ownership: Fetcher(resources.outbox, ownership, dependencies, browsers).stage()


FETCHER = StageService(
    name=ServiceName.FETCHER,
    reads=(Topic.REQUESTS,),
    writes=(Topic.RESPONSES,),
    start=partial(_start, Browser.NEVER, ()),
)
RENDERER = StageService(
    name=ServiceName.RENDERER,
    reads=(Topic.RENDER_REQUESTS,),
    writes=(Topic.RESPONSES,),
    start=partial(_start, Browser.AT_ONCE, ()),
)


def fetcher_and_renderer(browser: Browser, typed_hostnames: Collection[str] = ()) -> StageService:
    """One machine has both in one, with one pace for each host. Hosts that the user typed may be private."""
    return replace(FETCHER, reads=FETCHER.reads + RENDERER.reads, start=partial(_start, browser, typed_hostnames))
