from contextlib import AsyncExitStack, aclosing

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.redis_servers import RedisServer
from evercrawl_core.runtime.replica import Replica
from evercrawl_url_filter.bloom import BloomFilters
from evercrawl_url_filter.url_filter import UrlFilter


async def serve(replica: Replica) -> None:
    async with AsyncExitStack() as resources:
        bloom = None
        if server := RedisServer.of(replica.settings, "redis"):
            bloom = await resources.enter_async_context(aclosing(BloomFilters(server, replica.settings.namespace)))
        else:
            log.warning("EVERCRAWL_REDIS is not set: the crawl stays exact, and the scheduler has more to do")
        await replica.consume({Topic.LINKS: replica.running(UrlFilter(replica.outbox, bloom).stage())})
