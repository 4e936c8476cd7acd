from contextlib import aclosing

from evercrawl_core.replica import Replica
from evercrawl_core.topics import Topic
from evercrawl_fetcher.equipment import Equipment
from evercrawl_fetcher.fetcher import Fetcher
from evercrawl_fetcher.rendering.browser_pool import BrowserPool


async def serve(replica: Replica) -> None:
    await _fetch(replica, Topic.REQUESTS, None)


async def serve_with_browsers(replica: Replica) -> None:
    async with aclosing(BrowserPool(replica.settings)) as browsers:
        await browsers.warm_up()
        await _fetch(replica, Topic.RENDER_REQUESTS, browsers)


async def _fetch(replica: Replica, topic: Topic, browsers: BrowserPool | None) -> None:
    equipment = Equipment.of(replica.settings, live_limit=replica.live_concurrency)
    await replica.consume(
        {topic: replica.running(lambda claim: Fetcher(replica.outbox, claim, equipment, browsers).stage())}
    )
