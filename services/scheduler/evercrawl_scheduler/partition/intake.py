"""Reads the seeds topic: validates each command, and sends it on to the partition that owns its seed."""

import asyncio
from collections.abc import Awaitable, Iterator
from dataclasses import replace

from evercrawl_core.contracts.codec import MARKER, Decoder
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.seeds import Action, RestoredSeed, Seed, SeedCommand
from evercrawl_core.contracts.records.status import SeedReceipt
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, SecretsError
from evercrawl_core.runtime.kafka.outbox import KafkaOutbox
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.stage import Stage, persevere
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.validation import (
    MAX_SEEDS_AT_ONCE,
    InvalidSeedError,
    harmless_excerpt,
    id_of_rejected,
    json_entries,
    parse_entry,
)
from evercrawl_scheduler.partition.sealed_state import sealed_order
from evercrawl_scheduler.seeds.orders import order_for, with_past

SEQUENCES_PER_RECORD = 2**20  # two for each entry of an array


class Intake:
    def __init__(self, outbox: KafkaOutbox, decoder: Decoder, keyring: Keyring) -> None:
        self._keyring = keyring
        self._outbox = outbox
        self._decoder = decoder
        self._in_order = asyncio.Lock()

    def stage(self) -> Stage:
        return Stage(self._handle, accepts=(), concurrency=200)

    async def _handle(self, message: Message) -> None:
        first = message.offset * SEQUENCES_PER_RECORD
        # Orders must leave in sequence, even while one waits for its schema. Their acknowledgements need not.
        async with self._in_order:
            try:
                entries = await self._entries(message.value)
            except InvalidSeedError as error:
                # Nothing tells where a secret is in bytes that cannot be read, so none of them is shown.
                value = message.value or b""
                sent = [self._reject(value[:10_000], error, first, f"{len(value)} bytes at offset {message.offset}")]
            else:
                sent = [ack for n, entry in enumerate(entries) for ack in self._pass_on(entry, first + 2 * n)]
        await asyncio.gather(*sent)

    async def _entries(self, value: bytes | None) -> list[object]:
        if value is None or not value.startswith(MARKER):
            return _json_entries(value)
        try:
            kinds: tuple[type, ...] = (Seed, SeedCommand, RestoredSeed)
            record: object = await persevere(Topic.SEEDS, lambda: self._decoder.decode_aside(value, *kinds))
        except BadRecordError as error:
            raise InvalidSeedError(f"value: is {error}") from None
        return [record if isinstance(record, RestoredSeed) else to_plain(record)]

    def _pass_on(self, entry: object, sequence: int) -> Iterator[Awaitable[None]]:
        entry, past = (to_plain(entry.seed), entry.past) if isinstance(entry, RestoredSeed) else (entry, None)
        try:
            command = parse_entry(entry)
            order = sealed_order(with_past(order_for(command, sequence + 1), past), self._keyring)
        except InvalidSeedError as error:
            yield self._reject(entry, error, sequence)
            return
        except SecretsError as error:
            yield self._reject(entry, InvalidSeedError(f"seed: its secrets cannot be encrypted, as {error}"), sequence)
            return
        if isinstance(command, SeedCommand):
            yield self._outbox.broadcast(Topic.FRONTIER, order)
        else:
            # The id may have stood for another site until now. One that keeps secrets is then rejected instead.
            if command.id and not (order.keeps_secrets or past):
                yield self._outbox.broadcast(Topic.FRONTIER, replace(order, sequence=sequence, action=Action.EVICT))
            yield self._outbox.send(Topic.FRONTIER, order)
        if order.action in (Action.PUT, Action.REMOVE):
            yield self._outbox.send(Topic.STATUS, SeedReceipt(order.site, order.seed_id, sequence))

    def _reject(self, entry: object, error: InvalidSeedError, sequence: int, shown: str = "") -> Awaitable[None]:
        receipt = SeedReceipt("", id_of_rejected(entry), sequence, str(error), shown or harmless_excerpt(entry))
        log.warning("seed rejected", seed=receipt.seed_id, reason=receipt.rejection)
        return self._outbox.send(Topic.STATUS, receipt)


def _json_entries(value: bytes | None) -> list[object]:
    if value is None:
        raise InvalidSeedError('value: is null; to remove a seed, send {"action": "remove", "id": ...}')
    try:
        entries = json_entries(value)
    except ValueError as error:
        raise InvalidSeedError(f"value: is neither JSON nor Avro in the single-object encoding ({error})") from None
    if len(entries) > MAX_SEEDS_AT_ONCE:
        raise InvalidSeedError(f"value: holds {len(entries)} seeds; the limit is {MAX_SEEDS_AT_ONCE} in one record")
    return entries
