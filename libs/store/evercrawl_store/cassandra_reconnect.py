"""A session that finds Cassandra again after all its nodes have moved, or changed their authority.

The driver resolves names and reads the authorities once, and hears of new addresses only from a node that it reaches.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from cassandra.cluster import Session
from cassandra.query import SimpleStatement

from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra_load import Load
from evercrawl_store.cassandra_session import DRIVER_ERRORS, connect

PROBE_SECONDS, PAUSE_SECONDS = 5, 2
_PROBE = SimpleStatement("SELECT key FROM system.local", is_idempotent=True)  # so that any node may answer


class ReconnectingSession:
    def __init__(self, settings: Settings, seconds: float, on_renewal: Callable[[], None] = lambda: None) -> None:
        self.load = Load()
        self.session = connect(settings, seconds, load=self.load)
        self.is_cut_off = False  # no node answered the last probe
        self._settings = settings
        self._on_renewal = on_renewal
        self._closed = threading.Event()
        self._swapping = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        with self._swapping:
            self._closed.set()
        self.session.cluster.shutdown()

    def _watch(self) -> None:
        while not self._closed.wait(PAUSE_SECONDS):
            with suppress(Exception):  # callers report the outage, and a driver that is shut down may raise anything
                self.is_cut_off = not _answers(self.session)
                if self.is_cut_off:
                    self._renew()

    def _renew(self) -> None:
        spare = connect(self._settings, 0, load=self.load)
        try:
            # After a plain outage the old one is back too, and may have reads under way.
            if not _answers(self.session):
                with self._swapping:
                    if not self._closed.is_set():
                        self.session, spare = spare, self.session
                self._on_renewal()
        finally:
            spare.cluster.shutdown()


def _answers(session: Session) -> bool:
    try:
        session.execute(_PROBE, timeout=PROBE_SECONDS)
    except DRIVER_ERRORS:
        return False
    return True
