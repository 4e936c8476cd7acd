"""A crawl's progress on standard error: a live bar on a terminal, else a line now and then."""

import sys
import time
from typing import Self

from evercrawl.cli.printing import printable, say
from evercrawl_core.contracts.outcomes import HARMLESS, Outcome
from evercrawl_core.contracts.records.status import RunStatus

TERMINAL_SECONDS = 0.1
LOG_SECONDS = 5.0


class ProgressDisplay:
    def __init__(self) -> None:
        self._bar = None
        self._shown_at = time.monotonic()
        self._counts: dict[str, dict[str, int]] = {}  # by run, so that one that has ended still counts
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

            columns = (
                SpinnerColumn(),
                BarColumn(16),
                TimeElapsedColumn(),
                TextColumn("{task.description}", markup=False),
            )
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
            self._task = self._bar.add_task("starting", total=None)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    @property
    def wants_update(self) -> bool:
        return time.monotonic() - self._shown_at >= (TERMINAL_SECONDS if self._bar else LOG_SECONDS)

    def update(self, open_runs: list[RunStatus]) -> None:
        self._shown_at = time.monotonic()
        self._counts |= {run.run_id: run.counts for run in open_runs}
        counts = [item for counts in self._counts.values() for item in counts.items()]
        done = sum(count for _, count in counts)
        total = done + sum(run.waiting + run.in_flight for run in open_runs)
        parts = [f"{done} of {total} URLs", f"{sum(n for name, n in counts if name == Outcome.PRODUCT)} products"]
        if failed := sum(count for name, count in counts if name not in HARMLESS):
            parts.append(f"{failed} failed")
        text = ", ".join([*parts, *[run.reason for run in open_runs if run.reason][:1]])
        if self._bar:
            self._bar.update(self._task, completed=done, total=total, description=printable(text), refresh=True)
        else:
            say(text)
