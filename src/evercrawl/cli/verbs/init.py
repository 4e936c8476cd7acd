from typing import Annotated

import typer

from evercrawl.cli.printing import say
from evercrawl_core.contracts.records.seeds import SECRETS_LOST
from evercrawl_core.errors import FatalError, UnavailableError

WAIT_SECONDS = 60


def init(
    replication: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Copies of everything. Default: 3, or as many as there are nodes."),
    ] = None,
    partitions: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Fixed for good by the first init. Default: 24.")
    ] = None,
    wait: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="For servers that are starting.")] = WAIT_SECONDS,
    key_secret: Annotated[
        str | None, typer.Option(metavar="NAME", help="In a Kubernetes pod: keep the key in this Secret, not a file.")
    ] = None,
) -> None:
    """Create a cluster's topics, schemas, tables and key. Safe to repeat.

    If Kafka was lost, it brings the seeds back from Cassandra.
    """
    import asyncio
    from contextlib import closing
    from functools import cache

    from evercrawl.operations.key_secret import ensure_key_secret
    from evercrawl.operations.recovery import recover
    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.kafka.installation import install_topics
    from evercrawl_core.runtime.kafka.old_release import outlast_format_1
    from evercrawl_core.runtime.logs import silence_drivers
    from evercrawl_core.runtime.settings import load_settings
    from evercrawl_core.seeds.encryption import ensure_key_file
    from evercrawl_store.cassandra import cassandra_store
    from evercrawl_store.cassandra_installation import install_tables

    settings = load_settings()
    kafka = Kafka.of(settings)
    settings.require("cassandra")
    silence_drivers()
    # First, since a scheduler starts as soon as the topics exist.
    is_new_key = ensure_key_secret(key_secret) if key_secret else ensure_key_file(settings.key_file)
    count = install_topics(kafka, partitions, replication, wait)
    install_tables(settings, replication, wait, say, lambda: asyncio.run(outlast_format_1(kafka, tell=cache(say))))
    with closing(cassandra_store(settings, wait)) as store:
        try:
            recovery = asyncio.run(recover(kafka, store, settings.keyspace or settings.namespace, wait))
        except UnavailableError as error:
            raise FatalError(f"It is not finished. Repeat it. {error}") from None
    if recovery.seeds:
        say(f"Kafka's topics are new, so the seeds were sent again from Cassandra: {recovery.seeds} in all.")
    for seed_id in recovery.without_secrets:
        say(f"{seed_id} is paused: {SECRETS_LOST}.")
    place = f"the Secret {key_secret}" if key_secret else settings.key_file
    users = "Schedulers, fetchers, renderers and notifiers"
    say(f"The {'new ' * is_new_key}key for seeds' secrets is in {place}. {users} need it.")
    say(f"'{settings.namespace}' is ready, with {count} partitions. Seeds go to the topic {kafka.name('seeds')}.")
