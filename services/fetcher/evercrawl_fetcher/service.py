from contextlib import aclosing

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.replica import Replica
from evercrawl_fetcher.dependencies import Dependencies
from evercrawl_fetcher.fetcher import Fetcher
from evercrawl_fetcher.rendering.browser_pool import BrowserPool


async def serve(replica: Replica) -> None:
    await _fetch(replica, Topic.REQUESTS, None)


async def serve_with_browsers(replica: Replica) -> None:
    async with aclosing(BrowserPool(replica.settings)) as browsers:
        await browsers.warm_up()
        await _fetch(replica, Topic.RENDER_REQUESTS, browsers)


async def _fetch(replica: Replica, topic: Topic, browsers: BrowserPool | None) -> None:
    dependencies = Dependencies.of(replica.settings, live_limit=replica.live_concurrency)
    await replica.consume(
        {topic: replica.running(lambda assignment: Fetcher(replica.outbox, assignment, dependencies, browsers).stage())}
    )
