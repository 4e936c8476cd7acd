"""Tells a bad release from bad records, so that it stops instead of emptying a topic into the dead letters."""

import asyncio
from collections import Counter, defaultdict

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError

PROBATION_SECONDS = 3.0
FORGIVEN_BY_A_SUCCESS = 5


class Breaker:
    def __init__(self, service: str, limit: int) -> None:
        self._service = service
        self._limit = limit
        self._failures: Counter[Topic] = Counter()
        self._failed_sites = defaultdict[Topic, set[object]](set)  # since the last success that took work

    def note_success(self, topic: Topic, *, is_trivial: bool = False) -> None:
        """A recrawl's many trivial records pass in a bad release too. So they excuse only one shop's failures."""
        if not is_trivial:
            self._failed_sites[topic].clear()
        if len(self._failed_sites[topic]) <= 1:
            self._failures[topic] = max(self._failures[topic] - FORGIVEN_BY_A_SUCCESS, 0)

    def note_failure(self, topic: Topic, reason: str, site: object = None) -> None:
        """Only for a record that one of the services made: anyone's garbage says nothing of this release."""
        self._failures[topic] += 1
        self._failed_sites[topic].add(site)
        self._check(topic, reason)

    async def probation(self, topic: Topic, reason: str) -> None:
        """A failed record is not set aside while failures mount, as they do slowly where pages only trickle in."""
        earlier = 0
        while self._limit and self._failures[topic] > earlier:
            earlier = self._failures[topic]
            await asyncio.sleep(PROBATION_SECONDS)
            self._check(topic, reason)

    def _check(self, topic: Topic, reason: str) -> None:
        if 0 < self._limit <= self._failures[topic]:
            raise FatalError(
                f"The {self._service} fails on nearly every record of {topic}, so it stops and leaves them there: "
                f"{reason[:300]}. Roll back, or set EVERCRAWL_MAX_FAILURES=0 if the records are at fault."
            )
