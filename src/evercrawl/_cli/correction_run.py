"""What `reextract` and `runs drop` share."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from evercrawl._cli.store_choice import cluster_settings, open_store
from evercrawl._corrections.rewriting import Corrections
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.kafka.clients import Kafka
from evercrawl_core.kafka.installation import check_installation
from evercrawl_core.kafka.outbox import KafkaOutbox
from evercrawl_core.stores.store import Store
from evercrawl_core.topics import Topic


def correct(db: Path | None, work: Callable[[Store, Corrections], Awaitable[None]], *, dry_run: bool = False) -> None:
    async def with_a_publisher() -> None:
        with ExitStack() as resources:
            store, publish = resources.enter_context(open_store(db)), None
            if settings := cluster_settings(db):
                kafka = Kafka.of(settings)
                outbox = resources.enter_context(closing(KafkaOutbox(kafka, check_installation(kafka))))
                publish = partial(outbox.send, Topic.PRICE_CHANGES)
            await work(store, Corrections(store, publish, dry_run=dry_run))

    try:
        asyncio.run(with_a_publisher())
    except UnavailableError as error:
        raise FatalError(f"{error}. The same command finishes the corrections.") from None
