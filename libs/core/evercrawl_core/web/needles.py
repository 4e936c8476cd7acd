"""Searches a page for many patterns in one pass. `in` and `re` take longer for a single one."""

from contextlib import suppress
from functools import cached_property
from threading import Lock

import hyperscan

MAX_MATCHES = 30_000  # of one pattern


class Needles:
    """Patterns are regular expressions over bytes, with no lookaround. They are compiled on first use."""

    def __init__(self, patterns: list[bytes], once: list[bytes]) -> None:
        """Of each in `once`, it finds only one match."""
        self._patterns = [*patterns, *once]
        self._flags = [0] * len(patterns) + [hyperscan.HS_FLAG_SINGLEMATCH] * len(once)
        self._lock = Lock()  # a database has working memory for one search

    def ends_in(self, text: bytes) -> list[list[int]] | None:
        """For each pattern, where its matches end, in order. None where one has too many."""
        ends: list[list[int]] = [[] for _ in self._patterns]

        def note(number: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            ends[number].append(end)
            return len(ends[number]) > MAX_MATCHES

        with self._lock, suppress(hyperscan.ScanTerminated):
            self._database.scan(text, match_event_handler=note)
            return list(map(sorted, ends))
        return None

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(self._patterns, ids=list(range(len(self._patterns))), flags=self._flags)
        return database
