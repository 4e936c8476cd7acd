from typing import Any

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stage


async def _start(resources: Resources[Any]) -> Stage:
    from evercrawl_extraction.observations import observe
    from evercrawl_product_extractor.product_extractor import ProductExtractor

    return ProductExtractor(resources.outbox, await resources.parser(observe)).stage()


PRODUCT_EXTRACTOR = StageService(
    name=ServiceName.PRODUCT_EXTRACTOR, reads=(Topic.PAGES,), writes=(Topic.PRODUCTS, Topic.FRONTIER), start=_start
)
