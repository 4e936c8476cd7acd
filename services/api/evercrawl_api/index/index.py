"""Keeps the index up to date in a thread, and lets a request wait until it has all that was stored before."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from evercrawl_api.index.follower import Follower
from evercrawl_api.index.tables import Tables
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.logs import log, warn_rarely
from evercrawl_store.store import Store

POLL_SECONDS, WAIT_SECONDS = 5, 3
BACKLOG_ROWS = 2000  # no request waits for more than these


class _StoppedError(Exception):
    pass


class Index:
    def __init__(self, open_store: Callable[[], AbstractContextManager[Store]]) -> None:
        self._open_store = open_store
        self._follower: Follower | None = None
        self._changed = threading.Condition()
        self._begun = self._ended = self._wanted = 0  # passes
        self._rows = 0  # of the pass under way
        self._failure: str | None = None
        self._is_stopping = False

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._follow, name="index", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._changed:
                self._is_stopping = True
                self._changed.notify_all()
            thread.join(1)

    def current(self) -> tuple[Tables | None, str | None]:
        """None while it is first built. The words say so, or that it is behind."""
        with self._changed:
            self._wanted = wanted = self._begun + 1
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self._ended >= wanted or (self._follower and self._rows > BACKLOG_ROWS), WAIT_SECONDS
            )
            follower = self._follower
            if self._failure and (self._ended >= wanted or not follower):
                raise UnavailableError(f"The index of the lists cannot be updated: {self._failure}")
            if not follower:
                return None, f"The index of the lists is being built, and has read {self._rows:,} rows."
            words = "The index of the lists is catching up, so the latest changes may be missing or out of order."
            return follower.tables, None if self._ended >= wanted else words

    def _follow(self) -> None:
        while not self._is_stopping:
            with self._changed:
                self._begun += 1
            try:
                failure = self._pass()
            except _StoppedError:
                return
            with self._changed:
                self._ended, self._rows, self._failure = self._begun, 0, failure
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._wanted > self._ended or self._is_stopping, POLL_SECONDS)

    def _pass(self) -> str | None:
        """Returns why it failed."""
        try:
            with self._open_store() as store:
                if self._follower is None or self._follower.may_have_missed_notes:
                    self._follower = None
                    self._follower = Follower(store, self._count)
                    self._rows = 0
                self._follower.catch_up(store)
        except (FatalError, UnavailableError) as error:
            return str(error)
        except _StoppedError:
            raise
        except Exception as error:
            self._follower = None  # its tables may be half written
            if isinstance(error, sqlite3.OperationalError):
                warn_rarely("the index failed", cause=str(error))
            else:
                log.error("the index failed", exc_info=error)
            return str(error)
        return None

    def _count(self, rows: int) -> None:
        with self._changed:
            self._rows, self._failure = self._rows + rows, None
            self._changed.notify_all()
        if self._is_stopping:
            raise _StoppedError
