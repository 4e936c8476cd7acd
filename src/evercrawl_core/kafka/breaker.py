"""Tells a bad release from bad records, so that it stops instead of emptying a topic into the dead letters."""

from collections import Counter

from evercrawl_core.errors import FatalError
from evercrawl_core.topics import Topic

# A failed record waits so long for those beside it to fail too, before it is set aside and committed.
PROBATION_SECONDS = 1.0
FORGIVEN_BY_A_SUCCESS = 5


class Breaker:
    def __init__(self, service: str, limit: int) -> None:
        self._service = service
        self._limit = limit
        self._failures: Counter[Topic] = Counter()

    def note_success(self, topic: Topic) -> None:
        self._failures[topic] = max(self._failures[topic] - FORGIVEN_BY_A_SUCCESS, 0)

    def note_failure(self, topic: Topic, reason: str) -> None:
        """Only for a record that one of the services made: anyone's garbage says nothing of this release."""
        self._failures[topic] += 1
        self.check(topic, reason)

    def check(self, topic: Topic, reason: str) -> None:
        if 0 < self._limit <= self._failures[topic]:
            raise FatalError(
                f"The {self._service} fails on nearly every record of {topic}, so it stops and leaves them there: "
                f"{reason[:300]}. Roll back, or set EVERCRAWL_MAX_FAILURES=0 if the records are at fault."
            )
