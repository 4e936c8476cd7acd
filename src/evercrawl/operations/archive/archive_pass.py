"""One pass over all runs: archive those that have changed, and purge what was read back."""

import asyncio
import hashlib
import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import chain, islice

from evercrawl.operations.archive.destination import ArchiveError, Destination
from evercrawl.operations.archive.history_file import HistoryFile
from evercrawl.operations.archive.page_files import SCRATCH_TABLE, PageFiles
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import FatalError
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

# A run's end does not wait for the writer to store its pages. After this long, none can still come.
SETTLING_SECONDS = int(spec_of(Topic.PAGES).config["retention.ms"]) / 1000
OPEN_RUN_SECONDS = 86400
DELETIONS_AT_ONCE = 100
_NOTHING = hashlib.sha256().hexdigest()


class ArchivePass:
    def __init__(self, store: Store, *, purge_after_days: float | None, every_run: bool) -> None:
        self.written: Counter[str] = Counter()
        self.purged: Counter[str] = Counter()
        self.problems: list[str] = []
        self._store = store
        self._every_run = every_run
        self._id = uuid.uuid4().hex
        self._started = time.time()
        self._purges_before = 0 if purge_after_days is None else self._started - purge_after_days * 86400
        self._oldest_spared = self._started  # the start of the oldest run whose pages stay

    async def run(self, address: str) -> None:
        marks = self._store.archive_marks
        if marks.whole_until() is None:  # so that an archive that never works raises the alert too
            await marks.put_whole_until(self._started)
            self._store.commit()
        destination = Destination(address, self._check_ownership)
        await marks.take_over(self._id)
        self._store.commit()
        with closing(sqlite3.connect("")) as scratch:
            scratch.execute(SCRATCH_TABLE)
            purged: list[tuple[Document, Document]] = []
            for site in list(self._store.sites()):
                known = marks.of_site(site)
                for run in list(self._store.runs.of_site(site)):
                    mark = await self._look_at(run, known.get(run["run_id"]), destination, scratch)
                    purged += [(run, mark)] if mark else []
            await self._purge_pages(scratch)
        for run, mark in purged:
            await marks.put(run["site"], run["run_id"], mark)
        if not self.problems:
            await marks.put_whole_until(self._started)
        self._store.commit()

    async def _look_at(
        self, run: Document, mark: Document | None, destination: Destination, scratch: sqlite3.Connection
    ) -> Document | None:
        """Returns the run's new mark where that must wait until its pages are purged."""
        ended_at = _seconds(run["ended_at"]) if run["ended_at"] else None
        purges = ended_at is not None and ended_at <= self._purges_before
        mark = mark if mark and mark["destination"] == destination.name and not self._every_run else None
        if ended_at is not None and not (mark and mark["is_settled"] and (mark["is_purged"] or not purges)):
            try:
                mark = await self._archive(run, mark, destination, scratch, purges=purges)
            except ArchiveError as error:
                self.problems.append(f"Run {run['run_id']}: {error}")
            else:
                mark |= {"is_settled": self._started - ended_at > SETTLING_SECONDS, "is_purged": purges}
                if purges:
                    return mark
                await self._store.archive_marks.put(run["site"], run["run_id"], mark)
                self._store.commit()
            scratch.execute("DELETE FROM pages WHERE run_id = ?", (run["run_id"],))
        elif mark and mark["is_purged"]:
            return None
        elif ended_at is None:
            await self._archive_pages_so_far(run, mark, destination, scratch)
        started_at = _seconds(run["started_at"])
        # By a clock that was ahead, nothing tells when its bodies were stored.
        self._oldest_spared = min(self._oldest_spared, started_at if started_at <= time.time() else 0)
        return None

    def _check_ownership(self) -> None:
        """Of two passes at once, one could replace a file whose rows the other has purged."""
        if not self._store.archive_marks.is_owned_by(self._id):
            raise FatalError("A later `evercrawl archive` has taken over, and goes on from here.")

    async def _archive_pages_so_far(
        self, run: Document, mark: Document | None, destination: Destination, scratch: sqlite3.Connection
    ) -> None:
        """A large shop's run may stay open for longer than its first pages are kept."""
        since = mark.get("open_at", 0) if mark else _seconds(run["started_at"])
        if abs(self._started - since) < OPEN_RUN_SECONDS:
            return
        try:
            self.written["pages"] += PageFiles(self._store, destination, run, scratch).bring_up_to_date()
        except ArchiveError as error:
            self.problems.append(f"Run {run['run_id']}: {error}")
        else:
            unfinished = {"fingerprint": None, "is_settled": False, "is_purged": False, "open_at": self._started}
            await self._store.archive_marks.put(
                run["site"], run["run_id"], {"destination": destination.name} | unfinished
            )
            self._store.commit()
        scratch.execute("DELETE FROM pages WHERE run_id = ?", (run["run_id"],))  # none of them may be purged

    async def _archive(
        self,
        run: Document,
        mark: Document | None,
        destination: Destination,
        scratch: sqlite3.Connection,
        *,
        purges: bool,
    ) -> Document:
        fingerprint = self._fingerprint(run["run_id"])
        is_done = mark and mark["fingerprint"] == fingerprint and (not purges or fingerprint == _NOTHING)
        if mark and is_done and all(map(destination.has, mark["files"])):
            return mark
        history = HistoryFile(self._store, destination, run, scratch)
        self.written["observations"] += history.bring_up_to_date()
        pages = PageFiles(self._store, destination, run, scratch)
        self.written["pages"] += pages.bring_up_to_date()
        if purges:
            offers = self._store.offers
            await self._delete(offers.purge_history(one, run["run_id"], stamp) for one, stamp in history.stamps())
            self.purged["observations"] += history.count
        files = [*filter(destination.has, [history.name]), *pages.names]
        return {"destination": destination.name, "fingerprint": _NOTHING if purges else fingerprint, "files": files}

    async def _purge_pages(self, scratch: sqlite3.Connection) -> None:
        """Each spared page was stored after its run began."""
        pages, horizon = self._store.pages, self._oldest_spared
        if self._purges_before:
            for name, cell in pages.held_bodies.scan(batch=10):
                if cell.document and cell.document["until"] < horizon:
                    # Any that stays was stored again since, and comes up with that page.
                    await self._delete(pages.bodies.purge(digest, horizon) for digest in cell.document["digests"])
                    await pages.held_bodies.delete((name,), cell.stamp)
            await self._delete(pages.bodies.base_purges(horizon))
        digests = scratch.execute("SELECT DISTINCT digest FROM pages WHERE is_read_back")
        while some := digests.fetchmany(DELETIONS_AT_ONCE):
            await self._purge_bodies([digest for (digest,) in some])
        keys = scratch.execute("SELECT run_id, url_key, stamp FROM pages WHERE is_read_back")
        self.purged["pages"] += await self._delete(pages.purge(*key) for key in keys)

    async def _purge_bodies(self, digests: list[str]) -> None:
        """Those that a page may still need are noted for a later pass."""
        self._check_ownership()
        pages = self._store.pages
        waits = await asyncio.gather(*(pages.bodies.purge(digest, self._oldest_spared) for digest in digests))
        if held := [digest for digest, until in zip(digests, waits, strict=True) if until]:
            await pages.held_bodies.put((uuid.uuid4().hex,), {"until": max(waits), "digests": held})
        self._store.commit()

    async def _delete(self, deletions: Iterator[Awaitable[object]]) -> int:
        count = 0
        while batch := list(islice(deletions, DELETIONS_AT_ONCE)):
            self._check_ownership()
            count += len(await asyncio.gather(*batch))
            self._store.commit()
        return count

    def _fingerprint(self, run_id: str) -> str:
        digest = hashlib.sha256()
        for name, cell in chain(self._store.offers.keys_of_run(run_id), self._store.pages.cells_of_run(run_id)):
            digest.update(f"{name} {cell.stamp}\n".encode())
        return digest.hexdigest()


def _seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
