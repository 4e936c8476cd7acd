from typing import Any

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stage


async def _start(resources: Resources[Any]) -> Stage:
    from evercrawl_extraction.responses.reading import read_response
    from evercrawl_raw_extractor.raw_extractor import RawExtractor

    return RawExtractor(resources.outbox, await resources.parser(read_response)).stage()


RAW_EXTRACTOR = StageService(
    name=ServiceName.RAW_EXTRACTOR, reads=(Topic.RESPONSES,), writes=(Topic.LINKS, Topic.PAGES), start=_start
)
