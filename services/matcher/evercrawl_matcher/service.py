from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stages
from evercrawl_store.store import Store


async def _start(resources: Resources[Store]) -> Stages:
    from evercrawl_matcher.matcher import Matcher

    return Matcher(resources.open_store(), resources.outbox).stage


MATCHER = StageService(
    name=ServiceName.MATCHER, reads=(Topic.OFFERS,), writes=(Topic.MATCHES,), start=_start, is_off_the_ring=True
)
