"""Follows `status` and `products` with Faust, whose changelogs keep the sites' tables and windows.

Faust may count an event twice after a crash, or skip one. So this is an estimate, and the crawl needs none of it.
"""

import time
from typing import Any

import faust

from evercrawl_core.contracts.records.products import PageOffers
from evercrawl_core.contracts.records.status import RunStatus, SeedStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.tls import trusting
from evercrawl_monitor.gauges import Values
from evercrawl_monitor.in_order_consumer import InOrderTransport
from evercrawl_monitor.site_readings import OpenRun, open_runs, site_readings
from evercrawl_monitor.site_tables import Entry, SiteTables

WINDOW_SECONDS = 300
SESSION_SECONDS = 15  # longer than the other services', since Faust sends its heartbeats from Python


class SiteStream:
    def __init__(self, replica: Replica, replication: int) -> None:
        self._decoder = replica.decoder
        self._status = replica.kafka.name(Topic.STATUS)
        folder = replica.settings.state_dir / replica.settings.namespace / replica.service
        folder.mkdir(parents=True, exist_ok=True)
        self._app: Any = faust.App(
            replica.kafka.name(replica.service),
            broker=[f"kafka://{server}" for server in replica.kafka.servers.split(",")],
            broker_credentials=_credentials(replica.settings),
            broker_session_timeout=SESSION_SECONDS,
            broker_heartbeat_interval=1,
            datadir=folder,
            topic_partitions=replica.partitions,
            topic_replication_factor=replication,
            topic_disable_leader=True,
            table_standby_replicas=0,
            web_enabled=False,
        )
        self._app.transport = InOrderTransport(self._app.conf.broker_consumer, self._app)
        self._app.on_rebalance_complete.connect(_hold_the_flow)
        plain = [self._table(name, replica.partitions) for name in ("seeds", "runs", "samples", "history", "activity")]
        self._activity = plain.pop().tumbling(WINDOW_SECONDS, expires=3 * WINDOW_SECONDS)
        seeds, runs, samples, history = plain
        self._tables = SiteTables(seeds, runs, samples, history, self._add_activity)
        for topic in (Topic.STATUS, Topic.PRODUCTS):
            source = self._app.topic(
                replica.kafka.name(topic), key_serializer="raw", value_serializer="raw", acks=False
            )
            self._app.agent(source, name=str(topic))(self._follow)
        self._app.finalize()

    async def run(self) -> None:
        """Until cancelled. Raises FatalError if Faust gives up."""
        try:
            await self._app.start()
            await self._app.wait_until_stopped()
        except Exception as error:
            raise FatalError(f"Faust failed: {error!r}") from error
        raise FatalError(f"Faust stopped: {self._app.crash_reason!r}")

    async def stop(self) -> None:
        await self._app.stop()

    def readings(self) -> dict[str, Values]:
        now = time.time()
        since = now - now % WINDOW_SECONDS - WINDOW_SECONDS
        windows = (entry for (_, (start, _)), entry in self._activity.table.data.items() if start >= since)
        return site_readings(self._tables, windows, now - since, self._partitions(), now)

    def open_runs(self) -> list[OpenRun]:
        return open_runs(self._tables, self._partitions())

    def _partitions(self) -> set[int]:
        return {place.partition for place in self._app.assignor.assigned_actives() if place.topic == self._status}

    def _table(self, name: str, partitions: int) -> Any:
        return self._app.Table(name, default=dict if name == "activity" else None, partitions=partitions)

    def _add_activity(self, site: str, more: Entry) -> None:
        def add(old: Entry, new: Entry) -> Entry:
            return new | {name: new[name] + old.get(name, 0) for name in ("pages", "errors", "refusals")}

        self._activity[site].apply(add, more)

    async def _follow(self, stream: Any) -> None:
        kinds: tuple[type, ...] = (PageOffers, RunStatus, SeedStatus)
        async for event in stream.events():
            try:
                record: object = await self._decoder.decode_aside(event.message.value, *kinds)
            except (BadRecordError, UnavailableError):
                pass  # of another kind, or one that the writer sets aside
            else:
                self._tables.note(record, event.message.partition)
            self._app.consumer.mark_handled(event.message)


async def _hold_the_flow(app: Any, /, *_: object, **__: object) -> None:
    """After restoring its tables Faust resumes the topics, then the flow, which empties its queues.

    Whatever it fetched in between would be lost.
    """
    app.consumer.stop_flow()


def _credentials(settings: Settings) -> Any:
    tls = trusting(settings.kafka_ca) if settings.kafka_tls or settings.kafka_ca else None
    if settings.kafka_user is None:
        return tls
    password = settings.kafka_password.get_secret_value()
    return faust.SASLCredentials(
        username=settings.kafka_user, password=password, ssl_context=tls, mechanism=settings.kafka_mechanism
    )
