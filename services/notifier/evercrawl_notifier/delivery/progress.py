"""How far one destination has got. It is stored, so the next process goes on with the same cursors and pauses."""

from dataclasses import dataclass

FIRST_RETRY_SECONDS, MAX_RETRY_SECONDS, MAX_RETRY_AFTER_SECONDS = 1, 300, 3600
MAX_CHANGES_IN_A_POST = 1000


@dataclass
class Progress:
    """cursor <= released <= scanned. Up to the first all is done, and up to the second all is due to be sent."""

    cursor: str
    released: str
    scanned: str
    due: int = 0  # wanted changes between the first two
    gathered: int = 0  # and between the last two
    first_gathered_at: float = 0
    last_gathered_at: float = 0
    released_at: float = 0
    streak: int = 0  # releases since the changes last paused
    batch_size: int = MAX_CHANGES_IN_A_POST
    sent_at: float | None = None
    error: str | None = None
    failing_since: float | None = None
    failures: int = 0
    retry_at: float | None = None

    def note_scanned(self, cursor: str, wanted: int, now: float) -> None:
        if wanted:
            self.first_gathered_at = self.first_gathered_at if self.gathered else now
            self.last_gathered_at = now
        self.scanned, self.gathered = cursor, self.gathered + wanted
        if not self.gathered and self.cursor == self.released:
            self.cursor = self.released = cursor

    def release(self, now: float) -> None:
        self.streak += bool(self.gathered)
        self.released, self.released_at = self.scanned, now
        self.due, self.gathered = self.due + self.gathered, 0

    def note_done(self, cursor: str, count: int) -> None:
        self.cursor = cursor
        self.due = max(self.due - count, 0) if cursor < self.released else 0

    def note_sent(self, now: float) -> None:
        self.sent_at = now
        self.error, self.failing_since, self.failures, self.retry_at = None, None, 0, None

    def note_passed_over(self, cause: str, now: float) -> None:
        """The message has gone to some. The next need not wait, but the destination shows as failing."""
        since = self.failing_since or now
        self.note_sent(now)
        self.error, self.failing_since = cause, since

    def note_failure(self, cause: str, retry_after: float | None, now: float) -> None:
        pause = min(FIRST_RETRY_SECONDS * 2 ** min(self.failures, 20), MAX_RETRY_SECONDS)
        self.retry_at = now + max(pause, min(retry_after or 0, MAX_RETRY_AFTER_SECONDS))
        self.error, self.failing_since, self.failures = cause, self.failing_since or now, self.failures + 1

    def may_try(self, now: float) -> bool:
        """A wait longer than any that is set means that the clock was put back."""
        return self.retry_at is None or not 0 < self.retry_at - now <= MAX_RETRY_AFTER_SECONDS
