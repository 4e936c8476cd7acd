"""The ring without end, and the API beside it."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from evercrawl.embedded.database import Database
from evercrawl.embedded.ring import Ring
from evercrawl.topology import dry_run, stages_of_one_machine
from evercrawl_api.gateway import Gateway
from evercrawl_api.server import answer_until
from evercrawl_core.runtime.health import Health
from evercrawl_core.runtime.settings import Settings
from evercrawl_fetcher.service import Browser
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store


async def serve_file(
    database: Database, path: Path, listener: socket.socket, settings: Settings, on_ready: Callable[[], None]
) -> None:
    """Until SIGTERM or Ctrl-C."""
    stopping, health, spool = asyncio.Event(), Health(), database.spool
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    def open_store() -> closing[Store]:
        """A connection for each request, since each has a thread."""
        return closing(Store(SqliteBackend(path, create=False), settings))

    async def rings_store() -> Store:
        """What is written to it commits with the ring's next turn."""
        return database.store

    gateway = Gateway(
        store=open_store,
        submit=lambda commands: asyncio.to_thread(spool.leave, commands),
        send=lambda topic, records: asyncio.to_thread(spool.leave_records, topic, records),
        health=health,
        shared_store=rings_store,
        own_store=open_store,
        dry_run=dry_run,
    )
    health.keep_beating()
    health.ready = True
    answering = asyncio.create_task(answer_until(stopping.is_set, gateway, listener, settings))
    answering.add_done_callback(lambda _: stopping.set())
    on_ready()
    try:
        async with Ring(database).running(stages_of_one_machine(Browser.IF_POSSIBLE), settings) as ring:
            await ring.turn_until(stopping.is_set)
    finally:
        stopping.set()
        await answering
