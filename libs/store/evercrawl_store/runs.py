"""Runs by site, and what the last ones of each seed came to."""

from collections.abc import AsyncIterator, Collection, Iterator
from datetime import UTC, datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_store.cells import Cells
from evercrawl_store.documents import Document, rfc3339, run_document
from evercrawl_store.name_journal import NameJournal
from evercrawl_store.partition_index import MAX_REMEMBERED, PartitionIndex
from evercrawl_store.shop_health import tells_of_its_shop, with_yield
from evercrawl_store.tables import LAST_RUNS, RUNS, RUNS_BY_ID, Backend, Key, month_of

LATEST_AT_ONCE = 10
_SUMMARY = ("run_id", "state", "reason", "advice", "causes", "ended_at")


class Runs:
    def __init__(self, backend: Backend, partitions: PartitionIndex) -> None:
        self._partitions = partitions
        self._runs = Cells(backend, RUNS)
        self._by_id = Cells(backend, RUNS_BY_ID)
        self._last = Cells(backend, LAST_RUNS)
        self._journal = NameJournal(backend, "seed")
        self._is_first: dict[str, bool] = {}

    async def put(self, run: RunStatus) -> None:
        await self._put(run_document(run), run.version)

    async def cancel_open(self, reason: str) -> None:
        """For when their scheduler is gone, and can never end them."""
        ended = {"state": str(RunState.CANCELLED), "reason": reason, "ended_at": rfc3339(datetime.now(UTC))}
        for cell in [cell for _, cell in self._runs.scan() if (cell.document or {}).get("state") == RunState.RUNNING]:
            await self._put((cell.document or {}) | ended | {"waiting": 0, "in_flight": 0}, cell.stamp + 1)

    def highest_version(self) -> int:
        return max((cell.stamp for _, cell in self._last.scan()), default=0)

    async def _put(self, run: Document, version: int) -> None:
        site = run["site"]
        await self._partitions.add_run(site, run["run_id"])
        ended_for = run["seeds"] if run["state"] != RunState.RUNNING else ()
        for seed_id in ended_for:
            old = await self._last.fetch((seed_id, site))
            if old is None or old.stamp < version:
                last = _with_run(old.document if old else None, run) | {"seed": seed_id}
                await self._last.put((seed_id, site), last, version)
        await self._journal.note(ended_for)
        await self._runs.put(_key(site, run["run_id"]), run, version)

    async def fetch(self, site: str, run_id: str) -> Document | None:
        stored = await self._runs.fetch(_key(site, run_id))
        return stored.document if stored else None

    async def fetch_all(self, site: str) -> list[Document]:
        keys = [(site, month) for month in await self._partitions.fetch_months(site)]
        return [cell.document for key in keys async for _, cell in self._runs.fetch_all(key) if cell.document]

    async def is_first(self, site: str, run_id: str) -> bool:
        """Whether none of its seeds has had an earlier run that found products, and was not cancelled."""
        if (known := self._is_first.get(run_id)) is not None:
            return known
        own = await self.fetch(site, run_id)
        earlier = (run async for run in self._fetch_newest_first(site) if run["run_id"] != run_id)
        is_first = await anext((run async for run in earlier if _found_products_before(run, own)), None) is None
        if own:  # its status may still be on its way
            if len(self._is_first) >= MAX_REMEMBERED:
                self._is_first.clear()
            self._is_first[run_id] = is_first
        return is_first

    async def _fetch_newest_first(self, site: str) -> AsyncIterator[Document]:
        for month in reversed(await self._partitions.fetch_months(site)):
            async for _, cell in self._runs.fetch_all((site, month), LATEST_AT_ONCE, descending=True):
                if cell.document:
                    yield cell.document

    async def mark_dropped(self, site: str, run_id: str, moment: str) -> None:
        stored = await self._runs.fetch(_key(site, run_id))
        if stored and stored.document and not stored.document["dropped_at"]:
            await self._runs.put(_key(site, run_id), stored.document | {"dropped_at": moment}, stored.stamp + 1)

    def of_site(self, site: str | None) -> Iterator[Document]:
        return self._runs.documents(
            None if site is None else [(site, month) for month in self._partitions.months(site)]
        )

    def newest_first(self, site: str, before: str | None = None) -> Iterator[Document]:
        keys = [(site, month) for month in self._partitions.months_back(site, before)]
        cells = self._runs.scan(keys, after=before, descending=True, batch=100)
        return filter(None, (cell.document for _, cell in cells))

    def get(self, site: str, run_id: str) -> Document | None:
        return self._runs.get(_key(site, run_id))

    def find(self, run_id: str) -> Document | None:
        return self._by_id.get((run_id,))

    def last_by_seed(self, seed_ids: Collection[str] | None = None) -> dict[tuple[str, str], Document]:
        """By site and seed, for these or for all."""
        keys = None if seed_ids is None else [(seed_id,) for seed_id in seed_ids]
        return {(last["site"], last["seed"]): last for last in self._last.documents(keys)}


def _key(site: str, run_id: str) -> Key:
    return site, month_of(run_id), run_id


def _found_products_before(run: Document, own: Document | None) -> bool:
    is_earlier = own is None or (run["started_at"] <= own["started_at"] and set(run["seeds"]) & set(own["seeds"]))
    counts = not run["dropped_at"] and tells_of_its_shop(run["state"])
    return bool(is_earlier and counts and run["counts"].get(Outcome.PRODUCT))


def _with_run(old: Document | None, run: Document) -> Document:
    last = (old or {"run": None, "products": []}) | {"site": run["site"], "ended": run["run_id"]}
    if not tells_of_its_shop(run["state"]):
        return last
    products = with_yield(last["products"], run["counts"].get(Outcome.PRODUCT, 0))
    return last | {"run": {name: run[name] for name in _SUMMARY}, "products": products}
