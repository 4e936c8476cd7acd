"""Notification rules, how far each destination has got, and the message that it is about to be sent."""

from collections.abc import Iterator
from datetime import UTC, datetime

from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, rfc3339
from evercrawl_store.tables import DELIVERIES, NOTIFY_RULES, Backend, Key

LISTED_AT_ONCE = 50
_SHELF = "rules"
_KEY_PROOF = ("key", "proof")
_FOR_GOOD = 2**62  # a destination's id is never used again, so its removal beats any late write
_NOTHING = Cell(None, 0)


class NotifyRules:
    """One notifier writes a rule's rows, and stamps each with a count of its writes."""

    def __init__(self, backend: Backend) -> None:
        self._rules = Cells(backend, NOTIFY_RULES)
        self._deliveries = Cells(backend, DELIVERIES)

    async def put(self, name: str, rule: Document | None) -> None:
        """None removes it."""
        await self._rules.put((_SHELF, name), rule, await self.count_edits(name) + 1)

    async def count_edits(self, name: str) -> int:
        """Of all rules that have had this name, removals included."""
        return (await self._rules.fetch((_SHELF, name)) or _NOTHING).stamp

    async def fetch(self, name: str) -> Document | None:
        return (await self._rules.fetch((_SHELF, name)) or _NOTHING).document

    async def fetch_all(self) -> list[Document]:
        return [cell.document async for _, cell in self._rules.fetch_all((_SHELF,)) if cell.document]

    async def put_key_proof(self, proof: str) -> None:
        """It tells whether a key is the notifiers', and nothing else about it."""
        if await self.fetch_key_proof() != proof:
            await self._rules.put(_KEY_PROOF, {"proof": proof})

    async def fetch_key_proof(self) -> str | None:
        return ((await self._rules.fetch(_KEY_PROOF) or _NOTHING).document or {}).get("proof")

    async def put_progress(self, name: str, destination: str, progress: Document, stamp: int) -> None:
        await self._deliveries.put((name, destination), progress, stamp)

    async def fetch_progress(self, name: str, destination: str) -> Cell:
        return await self._deliveries.fetch((name, destination)) or _NOTHING

    async def put_message(self, name: str, destination: str, message: Document | None, stamp: int) -> None:
        await self._deliveries.put(_message_key(name, destination), message, stamp)

    async def fetch_message(self, name: str, destination: str) -> Cell:
        return await self._deliveries.fetch(_message_key(name, destination)) or _NOTHING

    async def delete_deliveries(self, name: str, but: set[str]) -> None:
        for destination in {one async for one, _ in self._deliveries.fetch_all((name,))} - but:
            await self._deliveries.delete(_message_key(name, destination), _FOR_GOOD)
            await self._deliveries.delete((name, destination), _FOR_GOOD)

    def listed(self, name: str | None = None, after: str | None = None) -> Iterator[Document]:
        """As users see them, by name, with no secrets."""
        cells = self._rules.scan([(_SHELF,) if name is None else (_SHELF, name)], after=after, batch=LISTED_AT_ONCE)
        for rule in filter(None, (cell.document for _, cell in cells)):
            progress = {one: cell.document for one, cell in self._deliveries.scan([(rule["name"],)])}
            yield {
                "name": rule["name"],
                **rule["conditions"],
                "digest": rule["digest"],
                "timezone": rule["timezone"],
                "has_secret": rule["secret"] is not None,
                "destinations": [_listed(one["shown"], progress.get(one["id"]) or {}) for one in rule["destinations"]],
            }


def _message_key(name: str, destination: str) -> Key:
    """Apart from the progress, which is written and listed often, as a message may be a megabyte."""
    return f"{name}/message", destination


def _listed(shown: str, progress: Document) -> Document:
    def time_of(field: str) -> str | None:
        return rfc3339(datetime.fromtimestamp(progress[field], UTC)) if progress.get(field) else None

    return {
        "to": shown,
        "state": "failing" if progress.get("error") else "ok",
        "waiting": progress.get("gathered", 0) + progress.get("due", 0),
        "last_sent_at": time_of("sent_at"),
        "last_error": progress.get("error"),
        "failing_since": time_of("failing_since"),
        "retry_at": time_of("retry_at"),
    }
