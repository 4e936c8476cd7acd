from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stages
from evercrawl_store.store import Store


async def _start(resources: Resources[Store]) -> Stages:
    from evercrawl_notifier.stages import notifier_stages

    return notifier_stages(resources.open_store(), resources.settings, resources.backlog_of)


NOTIFIER = StageService(
    name=ServiceName.NOTIFIER,
    reads=(Topic.NOTIFY_RULES, Topic.PRICE_CHANGES),
    writes=(),
    start=_start,
    is_off_the_ring=True,
)
