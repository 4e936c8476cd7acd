from typing import TYPE_CHECKING

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import OwnLoopService

if TYPE_CHECKING:
    from evercrawl_core.runtime.replica import Replica


async def _serve(replica: "Replica") -> None:
    from evercrawl_monitor.replica import serve

    await serve(replica)


MONITOR = OwnLoopService(name=ServiceName.MONITOR, reads=(Topic.PRODUCTS, Topic.STATUS), writes=(), serve=_serve)
