"""A delivery's two rows in the store: its progress, and the message that it is sending."""

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.errors import UnavailableError
from evercrawl_notifier.delivery.progress import Progress
from evercrawl_notifier.sending.message import Message
from evercrawl_store.documents import Document
from evercrawl_store.notify_rules import NotifyRules


class StoredDelivery:
    def __init__(self, rules: NotifyRules, name: str, destination_id: str) -> None:
        self._rules = rules
        self._key = name, destination_id
        self._saved: Document | None = None
        self._stamp = 0
        self.progress: Progress | None = None
        self.message: Message | None = None

    async def load(self) -> Progress:
        """Only the first call reads."""
        if self.progress is None:
            cell, message = await self._rules.fetch_progress(*self._key), await self._rules.fetch_message(*self._key)
            if cell.document is None:
                raise UnavailableError(f"a destination of the rule {self._key[0]} has no cursor")
            self._saved, self._stamp = cell.document, max(cell.stamp, message.stamp)
            self.progress = from_plain(Progress, cell.document)
            # Otherwise it was delivered, and a crash came before it was dropped.
            if message.document and message.document["until"] > self.progress.cursor:
                self.message = from_plain(Message, message.document)
        return self.progress

    async def save(self) -> None:
        if (document := to_plain(self.progress)) != self._saved:
            await self._rules.put_progress(*self._key, document, self._next_stamp())
            self._saved = document

    async def put_message(self, message: Message) -> None:
        await self._rules.put_message(*self._key, to_plain(message), self._next_stamp())
        self.message = message

    async def drop_message(self) -> None:
        self.message = None
        await self.save()
        await self._rules.put_message(*self._key, None, self._next_stamp())

    def _next_stamp(self) -> int:
        self._stamp += 1
        return self._stamp
