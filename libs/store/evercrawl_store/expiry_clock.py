"""The time by which a SQLite file's rows expire. A clock that has jumped must not delete them early."""

import sqlite3
import time

JUMP_SECONDS = 3600  # a longer step may be a pause between commands, or a wrong clock
TRUST_SECONDS = 86400  # it is believed once the clock has gone on from there for so long


class ExpiryClock:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        with db:
            db.execute("CREATE TABLE IF NOT EXISTS clock (believed REAL, doubted REAL)")
            db.execute(
                "INSERT INTO clock SELECT coalesce((SELECT max(stamp) FROM runs) / 1e6, ?), NULL "
                "WHERE NOT EXISTS (SELECT * FROM clock)",
                (time.time(),),
            )
        self._believed: float
        self._doubted: float | None
        self._believed, self._doubted = db.execute("SELECT * FROM clock").fetchone()

    def latest(self) -> float:
        """For counting a new row's lifetime from."""
        return max(time.time(), self._believed)

    def earliest(self) -> float:
        """For deleting. Call it at least once an hour while the process runs."""
        now = time.time()
        if now <= self._believed + JUMP_SECONDS:
            self._believed, self._doubted = max(self._believed, now), None
        elif self._doubted is None or now < self._doubted:
            self._doubted = now
        elif now >= self._doubted + TRUST_SECONDS:
            self._believed, self._doubted = self._doubted, now
        self._db.execute("UPDATE clock SET believed = ?, doubted = ?", (self._believed, self._doubted))
        return min(now, self._believed)
