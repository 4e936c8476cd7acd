"""All services. Each declares its topics in its `service.py`; `cluster_runner` and `embedded.ring` run them."""

from collections.abc import Collection

from evercrawl_api.service import api_service
from evercrawl_core.runtime.service import OwnLoopService, StageService
from evercrawl_fetcher.service import FETCHER, RENDERER, Browser, fetcher_and_renderer
from evercrawl_matcher.service import MATCHER
from evercrawl_monitor.service import MONITOR
from evercrawl_notifier.service import NOTIFIER
from evercrawl_product_extractor.service import PRODUCT_EXTRACTOR
from evercrawl_raw_extractor.service import RAW_EXTRACTOR
from evercrawl_scheduler.service import SCHEDULER
from evercrawl_url_filter.service import URL_FILTER
from evercrawl_writer.service import WRITER, dry_run

__all__ = ["API", "OFF_THE_RING", "SERVICES", "dry_run", "stages_of_one_machine"]

API = api_service(dry_run)
SERVICES: tuple[StageService | OwnLoopService, ...] = (
    SCHEDULER,
    FETCHER,
    RENDERER,
    RAW_EXTRACTOR,
    URL_FILTER,
    PRODUCT_EXTRACTOR,
    WRITER,
    MATCHER,
    NOTIFIER,
    MONITOR,
    API,
)
OFF_THE_RING = [one for one in SERVICES if isinstance(one, StageService) and one.is_off_the_ring]


def stages_of_one_machine(browser: Browser, typed_hostnames: Collection[str] = ()) -> list[StageService]:
    """Those of its ring."""
    others = [
        one for one in SERVICES if isinstance(one, StageService) and one not in (FETCHER, RENDERER, *OFF_THE_RING)
    ]
    return [fetcher_and_renderer(browser, typed_hostnames), *others]
