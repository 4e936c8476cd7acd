import socket
from typing import TYPE_CHECKING

from evercrawl_api.listener import DEFAULT_PORT, api_listener
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import OwnLoopService
from evercrawl_core.runtime.settings import Settings

if TYPE_CHECKING:
    from evercrawl_api.gateway import DryRun
    from evercrawl_core.runtime.replica import Replica


def _listen(host: str | None, port: int | None, settings: Settings) -> socket.socket:
    host = host or ("0.0.0.0" if settings.api_token else "127.0.0.1")
    return api_listener(host, DEFAULT_PORT if port is None else port, settings)


def api_service(dry_run: "DryRun") -> OwnLoopService:
    async def serve(replica: "Replica") -> None:
        from evercrawl_api.replica import serve

        await serve(replica, dry_run)

    return OwnLoopService(
        name=ServiceName.API,
        reads=(),
        writes=(Topic.SEEDS, Topic.PRODUCTS, Topic.CATALOG, Topic.MATCHES, Topic.NOTIFY_RULES),
        serve=serve,
        listen=_listen,
    )
