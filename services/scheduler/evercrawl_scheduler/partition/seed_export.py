"""Reads an installation's seeds, secrets and all, as the commands that recreate them in another."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.errors import FatalError, SecretsError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import PublishedSchemas, check_installation
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.sealing import unseal_seed
from evercrawl_scheduler.partition.changelog import changelog_reader
from evercrawl_scheduler.state.rows import SeedRow


def seeds_of(kafka: Kafka, keyring: Keyring) -> Iterator[Seed | SeedCommand]:
    """In the order in which they were applied, which settles ties between their rules."""
    for row in sorted(_seed_rows(kafka), key=lambda row: (row.applied, row.seed_number)):
        if row.state != SeedState.REMOVED:
            yield _as_given(row, keyring)
            if row.state == SeedState.PAUSED:
                yield SeedCommand(Action.PAUSE, row.seed_id)
            if row.requested_at is None:  # it waits for its next tick, where a new seed would run at once
                yield SeedCommand(Action.CANCEL, row.seed_id)


def _as_given(row: SeedRow, keyring: Keyring) -> Seed:
    try:
        seed = unseal_seed(row.seed, row.sealed, keyring)
    except SecretsError as error:
        raise FatalError(f"Nothing was copied. The secrets of {row.seed_id} cannot be read: {error}.") from None
    return replace(seed, market=row.market) if seed.cookies else seed  # its login may have been renewed


def _seed_rows(kafka: Kafka) -> list[SeedRow]:
    check_installation(kafka)
    values: dict[tuple[int | None, bytes], bytes | None] = {}
    try:
        with closing(changelog_reader(kafka)) as reader:
            for message in reader.records():
                if (key := message.key() or b"").startswith(b"seed/"):
                    values[message.partition(), key] = message.value()
    except UnavailableError:
        raise FatalError(f"Kafka at {kafka.servers} stopped answering while the seeds were read.") from None
    decoder = Decoder(PublishedSchemas(kafka))
    return [decoder.decode(value, SeedRow) for value in values.values() if value]
