from typing import TYPE_CHECKING

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import OwnLoopService

if TYPE_CHECKING:
    from evercrawl_core.runtime.replica import Replica


async def _serve(replica: "Replica") -> None:
    from evercrawl_scheduler.partition.replica import serve

    await serve(replica)


SCHEDULER = OwnLoopService(
    name=ServiceName.SCHEDULER,
    reads=(Topic.SEEDS, Topic.FRONTIER, Topic.CHANGELOG, Topic.ROSTER),
    writes=(
        Topic.FRONTIER,
        Topic.REQUESTS,
        Topic.RENDER_REQUESTS,
        Topic.PRODUCTS,
        Topic.STATUS,
        Topic.CHANGELOG,
        Topic.ROSTER,
    ),
    serve=_serve,
)
