"""Searches a page for many patterns in one pass. `in` and `re` take longer for a single one."""

from contextlib import suppress
from functools import cached_property
from threading import Lock

import hyperscan

MAX_MATCHES = 30_000  # of one pattern


class Needles:
    """Patterns are regular expressions over bytes, with no lookaround. They are compiled on first use."""

    def __init__(self, *patterns: bytes, once: bool = False) -> None:
        """With `once`, it finds only one match of each."""
        self._patterns = patterns
        self._flags = hyperscan.HS_FLAG_SINGLEMATCH if once else 0
        self._lock = Lock()  # a database has working memory for one search

    def ends_in(self, text: bytes) -> dict[bytes, list[int]]:
        """Where each pattern's matches end, in order. Where one has too many, none has any."""
        ends: list[list[int]] = [[] for _ in self._patterns]

        def note(number: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            ends[number].append(end)
            return len(ends[number]) > MAX_MATCHES

        with self._lock, suppress(hyperscan.ScanTerminated):
            self._database.scan(text, match_event_handler=note)
            return dict(zip(self._patterns, map(sorted, ends), strict=True))
        return {pattern: [] for pattern in self._patterns}

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(list(self._patterns), ids=list(range(len(self._patterns))), flags=self._flags)
        return database
