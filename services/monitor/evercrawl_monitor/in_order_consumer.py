"""A Faust transport that commits past the last handled record of each partition.

Faust's own commits only unbroken stretches of offsets. Transactions and compaction leave breaks, at which it can wait
for ever. Each partition is handled in order here, so a break is never unfinished work.
"""

from typing import Any

from faust.transport.consumer import ConsumerThread
from faust.transport.drivers import aiokafka
from faust.types import TP, Message


class InOrderConsumer(aiokafka.Consumer):
    """For topics with `acks=False`, whose agents call `mark_handled`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._uncommitted: dict[TP, int] = {}

    def add_dependency(self, service: Any) -> Any:
        """Only its thread takes offsets to commit, and this is where a consumer shows that thread."""
        if isinstance(service, ConsumerThread):
            self._committer = service
        return super().add_dependency(service)

    def mark_handled(self, message: Message) -> None:
        self._uncommitted[message.tp] = message.offset + 1

    async def force_commit(self, topics: object = None, start_new_transaction: bool = True) -> bool:
        """Faust calls it on a timer, before a rebalance and when it stops."""
        offsets, self._uncommitted = self._uncommitted, {}
        if not offsets:
            return False
        await self.app.producer.flush()  # the tables' changelogs go first
        # A rebalance may have taken them all, and Faust crashes on a commit of nothing.
        return bool(offsets.keys() & self.assignment()) and await self._committer.commit(offsets)


class InOrderTransport(aiokafka.Transport):
    Consumer = InOrderConsumer
