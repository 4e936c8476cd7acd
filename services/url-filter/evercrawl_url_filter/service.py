from contextlib import aclosing
from typing import Any

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stage


async def _start(resources: Resources[Any]) -> Stage:
    from evercrawl_url_filter.url_filter import UrlFilter

    settings, bloom = resources.settings, None
    if settings.redis:
        from evercrawl_core.runtime.redis_servers import RedisServer
        from evercrawl_url_filter.bloom import BloomFilters

        server = RedisServer.of(settings, "redis")
        assert server
        bloom = await resources.cleanup.enter_async_context(aclosing(BloomFilters(server, settings.namespace)))
    elif settings.kafka:
        log.warning("EVERCRAWL_REDIS is not set: the crawl stays exact, and the scheduler has more to do")
    return UrlFilter(resources.outbox, bloom).stage()


URL_FILTER = StageService(name=ServiceName.URL_FILTER, reads=(Topic.LINKS,), writes=(Topic.FRONTIER,), start=_start)
