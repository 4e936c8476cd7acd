"""Keeps the bodies of pages small in Kafka. A service neither sends nor gets a body that lacks its base."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from evercrawl_core.contracts.based_body import MAGIC, NOWHERE, BasedBody
from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.kafka.base_chooser import BaseChooser
from evercrawl_core.runtime.kafka.base_reader import BaseReader
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.outbox import KafkaOutbox
from evercrawl_core.runtime.stage import persevere

R = TypeVar("R", Page, Response)
TOPICS_WITH_BODIES = frozenset({Topic.RESPONSES, Topic.PAGES})
MAX_WITH_BASE = 64  # records at once. The consumer's own bound on memory sees only their deltas


class SmallBodies:
    """An outbox, and the way back."""

    def __init__(self, kafka: Kafka, outbox: KafkaOutbox, decoder: Decoder, *, makes_deltas: bool) -> None:
        self._outbox = outbox
        self._decoder = decoder
        self._chooser = BaseChooser(lambda base: outbox.append(Topic.BASES, base)) if makes_deltas else None
        self._reader = BaseReader(kafka, decoder)
        self._fetching = asyncio.Lock()
        self._room = asyncio.Semaphore(MAX_WITH_BASE)

    def send(self, topic: Topic, record: Any) -> Awaitable[None]:
        if isinstance(record, Response) and self._chooser and record.body:
            return asyncio.create_task(self._send_response(self._chooser, record))
        if isinstance(record, DeadLetter) and record.topic in TOPICS_WITH_BODIES:
            return asyncio.create_task(self._send_dead_letter(record))
        if isinstance(record, Page) and (body := BasedBody.within(record.body)) and body.place != NOWHERE:
            record = replace(record, body=bytes(replace(body, base=b"")))
        return self._outbox.send(topic, record)

    async def handle(self, handle: Callable[[Any], Awaitable[None]], record: object) -> None:
        if isinstance(record, Page | Response) and record.body.startswith(MAGIC):
            async with self._room:
                await handle(await self._with_base(record))
        else:
            await handle(record)

    def close(self) -> None:
        self._reader.close()

    async def _send_response(self, chooser: BaseChooser, response: Response) -> None:
        await self._outbox.send(Topic.RESPONSES, replace(response, body=await chooser.smallest_body(response)))

    async def _send_dead_letter(self, letter: DeadLetter) -> None:
        """It is kept for longer than the base, so it takes that along."""
        with suppress(BadRecordError):
            letter = await persevere(Topic(letter.topic), lambda: self._self_contained(letter))
        await self._outbox.send(Topic.DEAD_LETTERS, letter)

    async def _self_contained(self, letter: DeadLetter) -> DeadLetter:
        record: Any = await self._decoder.decode_aside(letter.value, Page, Response)
        if (body := BasedBody.within((await self._with_base(record)).body)) is None:
            return letter
        return replace(letter, value=encode(replace(record, body=bytes(replace(body, place=NOWHERE)))))

    async def _with_base(self, record: R) -> R:
        body, reader = BasedBody.within(record.body), self._reader
        if body is None or body.base:
            return record
        if not (base := reader.known(place := body.place)):
            async with self._fetching:
                base = reader.known(place) or reader.keep(place, await asyncio.to_thread(reader.fetch, place))
        return replace(record, body=bytes(replace(body, base=base)))
