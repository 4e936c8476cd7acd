"""Sends a request to the notifier, and does not wait for ever for one that is not running."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from evercrawl.cli.correction_delivery import Delivery
from evercrawl.cli.store_choice import cluster_settings
from evercrawl_core.contracts.records.notify_rules import NotifyRequest
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.documents import Document

CHECK_SECONDS = 8


async def ask_the_notifier(
    delivery: Delivery, record: NotifyRequest, db: Path | None, if_late: Callable[[], None] = lambda: None
) -> Document:
    """Returns its receipt. `if_late` is called where the command gives up on a request that will yet be applied."""
    settings, applying = cluster_settings(db), asyncio.create_task(delivery.apply([record], Topic.NOTIFY_RULES))
    try:
        while not (await asyncio.wait([applying], timeout=CHECK_SECONDS))[0]:
            if settings and not await asyncio.to_thread(_has_a_notifier, settings) and not applying.done():
                raise FatalError(
                    "No notifier is running. Start one with `evercrawl run notifier`, and it applies this request."
                )
    finally:
        if applying.cancel():
            if_late()
    return applying.result()


def _has_a_notifier(settings: Settings) -> bool:
    with closing(LagMeter(Kafka.of(settings))) as meter:
        return any(lag.replicas for lag in meter.measure() if lag.service == ServiceName.NOTIFIER)
