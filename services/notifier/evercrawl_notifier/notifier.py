"""The rules of one partition: it takes their edits, and keeps a delivery going for each of their destinations."""

import asyncio
import math
import time
from contextlib import suppress

from evercrawl_core.contracts.plain import from_plain
from evercrawl_core.contracts.records.notify_rules import NotifyRemoval, NotifyRequest, NotifyRule
from evercrawl_core.errors import FatalError, SecretsError, UnavailableError
from evercrawl_core.notify.validation import InvalidRuleError, clean_name, clean_rule
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.concurrency import together
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.stage import Ownership
from evercrawl_notifier.delivery.attempt import try_to_send
from evercrawl_notifier.delivery.delivery import Delivery
from evercrawl_notifier.delivery.messages import trial_message
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.editor import Editor
from evercrawl_notifier.rules.rule import Destination, Rule
from evercrawl_store.documents import Document

RELOAD_SECONDS = 30  # for an edit that a user's own producer put in another partition
FINISH_SECONDS = 45


class Notifier:
    def __init__(self, dependencies: Dependencies, ownership: Ownership) -> None:
        self._dependencies = dependencies
        self._ownership = ownership
        self._store = dependencies.store
        self._editor = Editor(dependencies)
        self._editing = asyncio.Lock()
        self._loaded_at = -math.inf
        self._deliveries: list[Delivery] = []
        self._failing = 0

    async def handle(self, record: NotifyRequest) -> None:
        if await self._store.receipts.fetch(record.id) is not None:
            return  # a replay
        try:
            receipt = await (self._put(clean_rule(record)) if isinstance(record, NotifyRule) else self._obey(record))
        except InvalidRuleError as error:
            receipt = {"refusal": f"{error}."}
        except SecretsError as error:
            receipt = {"refusal": f"The notifier cannot encrypt the rule's secrets: {error}."}
        except (FatalError, UnavailableError):
            raise
        except Exception:  # it becomes a dead letter, and its command must not wait for ever
            await self._store.receipts.put(record.id, {"refusal": "The notifier failed. See `evercrawl dlq list`."})
            raise
        await self._store.receipts.put(record.id, receipt)

    async def tend(self, is_last: bool) -> None:
        async with self._editing:
            if time.monotonic() - self._loaded_at > RELOAD_SECONDS:
                await self._load()
            if self._deliveries and not self._ownership.is_ending:
                await self._dependencies.reader.refresh()
                if is_last:
                    await self._finish()
                else:
                    for delivery in self._deliveries:
                        delivery.start_a_step()
            self._count_failing()

    async def close(self) -> None:
        await self._stop(self._deliveries)
        self._count_failing()

    async def _put(self, record: NotifyRule) -> Document:
        if refusal := await self._dependencies.sender.objection_to(record.to):
            raise InvalidRuleError("to", refusal)
        async with self._editing:
            await self._stop_rule(record.name)
            old = await self._editor.fetch(record.name)
            await self._editor.put(record, old)
        return {"name": record.name, "is_new": old is None}

    async def _obey(self, record: NotifyRequest) -> Document:
        rule = await self._editor.fetch(name := clean_name(record.name))
        begun = f"{record.id} begun"  # after half a removal there would seem to be no such rule
        if isinstance(record, NotifyRemoval) and (rule or await self._store.receipts.fetch(begun) is not None):
            await self._store.receipts.put(begun, {})
            async with self._editing:
                await self._stop_rule(name)
                await self._editor.remove(name)
            return {"name": name}
        if rule is None:
            return {"refusal": f"There is no rule {name!r}. `evercrawl notify list` shows them all."}
        return await self._test(rule, record.id)

    async def _test(self, rule: Rule, request_id: str) -> Document:
        async def cause_at(one: Destination) -> str | None:
            failure = await try_to_send(self._dependencies, rule, one, trial_message(rule.name, one, request_id))
            return str(failure) if failure else None

        failures = await together(map(cause_at, rule.destinations))
        results = list(zip(rule.destinations, failures, strict=True))
        for delivery in self._deliveries:
            if (delivery.destination, None) in results:
                delivery.retry_soon()
        if failed := [f"{one.shown} failed: {failure}." for one, failure in results if failure]:
            return {"refusal": " ".join([*failed, *(f"{one.shown} got it." for one, bad in results if not bad)])}
        return {"name": rule.name, "sent_to": [one.shown for one in rule.destinations]}

    async def _load(self) -> None:
        stored = await self._store.notify_rules.fetch_all()
        rules = {one["edit_id"]: from_plain(Rule, one) for one in stored if self._ownership.holds(one["name"])}
        await self._stop([one for one in self._deliveries if one.rule.edit_id not in rules])
        running = {one.rule.edit_id for one in self._deliveries}
        for rule in (rule for edit_id, rule in rules.items() if edit_id not in running):
            self._deliveries += (Delivery(self._dependencies, rule, one) for one in rule.destinations)
        with suppress(SecretsError):  # a rule's receipt or its delivery says so
            if proof := self._dependencies.sealer.proof():
                await self._store.notify_rules.put_key_proof(proof)
        self._loaded_at = time.monotonic()

    async def _finish(self) -> None:
        causes = await together(one.finish(FINISH_SECONDS) for one in self._deliveries)
        results = zip(self._deliveries, causes, strict=True)
        if unsent := [f"{one.rule.name}, {one.destination.shown}: {cause}" for one, cause in results if cause]:
            log.warning("some notifications wait for the next `crawl` or `serve`", causes=unsent[:5])

    async def _stop_rule(self, name: str) -> None:
        self._loaded_at = -math.inf
        await self._stop([one for one in self._deliveries if one.rule.name == name])

    async def _stop(self, deliveries: list[Delivery]) -> None:
        self._deliveries = [one for one in self._deliveries if one not in deliveries]
        await together(one.stop() for one in deliveries)

    def _count_failing(self) -> None:
        failing = sum(one.is_failing for one in self._deliveries)
        metrics.FAILING_DESTINATIONS.inc(failing - self._failing)  # the gauge is shared with other partitions
        self._failing = failing
