"""When gathered changes go out: the first at once, and then after ever longer pauses, for as long as more come."""

from dataclasses import dataclass

from evercrawl_core.seeds.cron import next_tick
from evercrawl_notifier.delivery.progress import Progress
from evercrawl_notifier.rules.rule import Rule


@dataclass(frozen=True)
class Pace:
    gather_seconds: float  # so that the changes of one page or one small shop share a message
    pauses: tuple[float, ...]  # after the first message of a streak, after the second, and so on
    quiet_seconds: float  # so long without a change ends a streak

    def is_quiet(self, progress: Progress, now: float) -> bool:
        return _has_passed(self.quiet_seconds, progress.last_gathered_at, now)

    def is_due(self, progress: Progress, now: float) -> bool:
        if not progress.streak:
            return _has_passed(self.gather_seconds, progress.first_gathered_at, now)
        pause = self.pauses[min(progress.streak, len(self.pauses)) - 1]
        return _has_passed(pause, progress.released_at, now) or self.is_quiet(progress, now)


WEBHOOK_PACE = Pace(0, (2, 5, 15, 60, 300, 600), 20)
PERSON_PACE = Pace(2, (10, 60, 600, 3600, 7200), 900)
MAX_SKEW_SECONDS = 3600  # a stored time further ahead came from a wrong clock


def is_digest_due(rule: Rule, progress: Progress, now: float) -> bool:
    """A tick that was missed is due until it has been handled."""
    assert rule.digest
    times = (one for one in (rule.scheduled_at, progress.released_at) if one <= now + MAX_SKEW_SECONDS)
    tick = next_tick(rule.digest, rule.timezone, max(times, default=0))
    return tick is not None and tick <= now


def _has_passed(seconds: float, since: float, now: float) -> bool:
    """A clock that was put back must not hold anything up."""
    return not 0 <= now - since < seconds
