"""A clock that never jumps, even if the machine's does. Leases, holds, budgets and versions use it."""

import math

from evercrawl_core.runtime.logs import log
from evercrawl_scheduler.state.rows import InboxRow

TOLERANCE_SECONDS = 5


class SteadyClock:
    def __init__(self, inbox: InboxRow) -> None:
        self._inbox = inbox
        self._monotonic: float | None = None
        self.now = inbox.version / 1e6

    @property
    def wall(self) -> float:
        """For schedules, and for the times that people read."""
        return self.to_wall(self.now)

    def to_wall(self, moment: float) -> float:
        return moment - self._inbox.clock_lead

    def set(self, wall: float, monotonic: float | None, kafka_time: float = math.inf) -> float:
        """Returns by how many seconds the machine's clock has jumped.

        A jump ahead shows against `monotonic`. A new owner has no earlier reading of that, so it goes by Kafka's clock.
        """
        step, jump = wall + self._inbox.clock_lead - self.now, 0.0
        if monotonic is not None and self._monotonic is not None:
            jump = step - (monotonic - self._monotonic)
        else:
            jump = step - max(min(step, kafka_time - self.now), 0)
        if abs(jump) < TOLERANCE_SECONDS:
            jump = 0.0
        else:
            log.warning("the clock has jumped", seconds=round(jump))
        self._inbox.clock_lead -= jump
        self.now, self._monotonic = wall + self._inbox.clock_lead, monotonic
        return jump
