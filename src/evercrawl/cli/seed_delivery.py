"""Hands seeds and commands to the cluster, to the file, or to the process that holds the file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from evercrawl.cli.options import DEFAULT_DB
from evercrawl.cli.printing import say
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand


def warn_of_overridden_seeds(commands: Sequence[Seed | SeedCommand], db: Path | None) -> None:
    """Warns where a seed's rules will override another's. Call it before `submit`."""
    from evercrawl_store.listed_seeds import overrulings

    for seed_id, words in overrulings(commands, partial(open_store, db)).items():
        say(f"{seed_id}: {words}.")


def submit(commands: list[Seed | SeedCommand], db: Path | None) -> None:
    if settings := cluster_settings(db):
        from evercrawl_core.contracts.codec import encode
        from evercrawl_core.contracts.topics import Topic
        from evercrawl_core.runtime.kafka.clients import Kafka
        from evercrawl_core.runtime.kafka.installation import check_installation, produce_and_wait

        check_installation(Kafka.of(settings))
        produce_and_wait(Kafka.of(settings), Topic.SEEDS, ((None, encode(command)) for command in commands))
        return
    import asyncio

    from evercrawl.embedded.database import Database
    from evercrawl.embedded.file_lock import InUseError
    from evercrawl.embedded.spool import Spool

    try:
        with Database(db or DEFAULT_DB) as database:
            for command in commands:
                database.scheduler.submit(command)
            asyncio.run(database.commit())
    except InUseError:
        Spool(db or DEFAULT_DB).leave(commands)
        say(f"Handed to the evercrawl that is using {db or DEFAULT_DB}.")
        return
    if any(isinstance(command, Seed) or command.action == Action.RUN for command in commands):
        say(f"Saved in {db or DEFAULT_DB}. `evercrawl serve` runs the seeds, or `evercrawl crawl --due` once.")
