"""One destination of one rule. It follows the log by its own cursor, in its own task, and so holds up no other."""

import asyncio
import traceback
from collections.abc import AsyncIterator
from contextlib import suppress

from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.logs import log, warn_rarely
from evercrawl_notifier.change_reader import NotStoredYetError
from evercrawl_notifier.delivery.attempt import try_to_send
from evercrawl_notifier.delivery.messages import summary_message, webhook_message
from evercrawl_notifier.delivery.pacing import PERSON_PACE, WEBHOOK_PACE, is_digest_due
from evercrawl_notifier.delivery.progress import Progress
from evercrawl_notifier.delivery.stored import StoredDelivery
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.rules.conditions import Origin
from evercrawl_notifier.rules.rule import Destination, Rule
from evercrawl_notifier.sending.message import Message
from evercrawl_store.documents import Document

SCANNED_IN_A_STEP = 5000


class Delivery:
    def __init__(self, dependencies: Dependencies, rule: Rule, destination: Destination) -> None:
        self._dependencies = dependencies
        self._reader = dependencies.reader
        self.rule = rule
        self.destination = destination
        self._pace = WEBHOOK_PACE if destination.is_webhook else PERSON_PACE
        self._stored = StoredDelivery(dependencies.store.notify_rules, rule.name, destination.id)
        self._task: asyncio.Task[None] | None = None
        self._is_hurried = False
        self._digest_end: str | None = None  # the log's head at the tick, since a busy log's is always ahead

    @property
    def is_failing(self) -> bool:
        return bool(self._stored.progress and self._stored.progress.error)

    def retry_soon(self) -> None:
        self._is_hurried = True

    def start_a_step(self) -> None:
        """Unless the last one is still under way."""
        if self._task and self._task.done():
            self._task.result()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._step(is_last=False))

    async def finish(self, seconds: float) -> str | None:
        """Sends all that is not for a later digest. Returns why something is left, if it is."""
        try:
            async with asyncio.timeout(seconds):
                failures = self._stored.progress.failures if self._stored.progress else None
                if self._task:
                    await self._task
                # A receiver that has just hung would only hang again.
                if failures is None or (await self._stored.load()).failures <= failures:
                    await self._step(is_last=True)
        except TimeoutError:
            return f"it took over {seconds} s"
        finally:
            self._task = None
        return (await self._stored.load()).error

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    async def _step(self, *, is_last: bool) -> None:
        try:
            progress = await self._stored.load()
            with suppress(NotStoredYetError):
                await self._scan(progress, is_last)
            self._release_if_due(progress, is_last)
            await self._stored.save()
            with suppress(NotStoredYetError):
                await self._send_the_due(progress, is_last)
        except UnavailableError as error:
            warn_rarely("waiting for a dependency", cause=str(error))
        except FatalError:
            raise
        except Exception as error:  # a bug must not stop the other destinations, or a crawl
            cause = f"the notifier has a bug ({type(error).__name__})"
            warn_rarely(cause, rule=self.rule.name, stack=traceback.format_tb(error.__traceback__))
            if self._stored.progress:
                self._stored.progress.note_failure(cause, None, self._dependencies.clock())
                with suppress(UnavailableError):
                    await self._stored.save()

    async def _scan(self, progress: Progress, is_last: bool) -> None:
        """It only counts, so that no number of waiting changes takes memory."""
        count = 0
        while progress.scanned < self._reader.head and (is_last or count < SCANNED_IN_A_STEP):
            page = await self._reader.page_after(progress.scanned)
            wanted, now = (
                sum([await self._wants(one, may_wait=not is_last) for one in page.changes]),
                self._dependencies.clock(),
            )
            if not progress.gathered and self._pace.is_quiet(progress, now):
                progress.streak = 0
            progress.note_scanned(page.end, wanted, now)
            count += len(page.changes)

    def _release_if_due(self, progress: Progress, is_last: bool) -> None:
        now = self._dependencies.clock()
        if self.rule.digest:
            is_time = is_digest_due(self.rule, progress, now)
            end = self._digest_end or self._reader.head
            is_due = is_time and progress.scanned >= end
            self._digest_end = end if is_time and not is_due else None
        else:
            is_full = self.destination.is_webhook and progress.gathered >= progress.batch_size
            is_due = progress.gathered > 0 and (is_last or is_full or self._pace.is_due(progress, now))
        if is_due:
            progress.release(now)

    async def _send_the_due(self, progress: Progress, is_last: bool) -> None:
        while progress.cursor < progress.released:
            if (message := self._stored.message) is None:
                await self._stored.put_message(message := await self._compose(progress))
                if not is_last:
                    return  # by the next step one machine has committed it, so a retry is the same even after a kill
            if not (is_last or self._is_hurried or progress.may_try(self._dependencies.clock())):
                return
            if not await self._send(progress, message):
                return

    async def _compose(self, progress: Progress) -> Message:
        name, until = self.rule.name, progress.released
        changes = self._wanted(progress.cursor, until)
        if self.destination.is_webhook:
            return await webhook_message(name, self.destination, changes, until, progress.batch_size)
        return await summary_message(name, changes, until)

    async def _send(self, progress: Progress, message: Message) -> bool:
        """Returns whether the next message may follow."""
        self._is_hurried, reached = False, len(message.reached)
        failure = None
        if message.count:  # its changes may have expired
            failure = await try_to_send(self._dependencies, self.rule, self.destination, message, self.is_failing)
        if failure is None:
            progress.note_sent(self._dependencies.clock())
            progress.note_done(message.until, message.count)
        elif message.reached and failure.is_final:  # or one closed mailbox would hold up the other recipients
            progress.note_passed_over(f"{failure} for a recipient, who is passed over", self._dependencies.clock())
            progress.note_done(message.until, message.count)
        elif failure.is_too_large and message.count > 1:
            progress.batch_size = message.count // 2
        else:
            progress.note_failure(str(failure), failure.retry_after, self._dependencies.clock())
            log.info("a delivery failed", rule=self.rule.name, to=self.destination.shown, cause=str(failure))
            if len(message.reached) > reached:
                await self._stored.put_message(message)
            await self._stored.save()
            return False
        await self._stored.drop_message()
        return True

    async def _wanted(self, cursor: str, until: str) -> AsyncIterator[Document]:
        while cursor < until:
            page = await self._reader.page_after(cursor)
            for change in page.changes:
                if change["cursor"] <= until and await self._wants(change):
                    yield change
            cursor = page.end

    async def _wants(self, change: Document, *, may_wait: bool = False) -> bool:
        conditions = self.rule.conditions_at(change["cursor"])
        if conditions.needs_product(change):
            product_id = await self._reader.product_of(change, conditions.products if may_wait else ())
            change = change | {"product_id": product_id}
        origin = Origin()
        if conditions.covers(change) and conditions.needs_origin(change):
            origin = await self._reader.origin_of(change, awaits_tags=bool(conditions.tags))
        return conditions.wants(change, origin)
