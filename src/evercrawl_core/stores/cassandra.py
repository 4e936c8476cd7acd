"""The store of a cluster. `schemas/cql` explains the tables."""

import asyncio
import json
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from cassandra import InvalidRequest

from evercrawl_core import metrics
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.plain import to_plain
from evercrawl_core.records import Observation, Page, RunStatus, SeedReceipt, SeedState, SeedStatus, UrlOutcome
from evercrawl_core.settings import Settings
from evercrawl_core.stores import documents
from evercrawl_core.stores.cassandra_session import DRIVER_ERRORS, connect, keyspace_of
from evercrawl_core.stores.documents import Document, write_stamp
from evercrawl_core.stores.store import Cell, OfferCells
from evercrawl_core.urls import url_key

BUCKETS = 64
CONNECT_SECONDS = 8
MAX_WRITES = 128
MAX_READS = 16
MAX_KEY_BYTES = 2000
_WRITES = {
    "offers": "INSERT INTO offers (site, bucket, offer_id, document) VALUES (?, ?, ?, ?) USING TIMESTAMP ?",
    "history": "INSERT INTO history (offer_id, month, run_id, document) VALUES (?, ?, ?, ?) USING TIMESTAMP ?",
    "runs": "INSERT INTO runs (site, month, run_id, document) VALUES (?, ?, ?, ?) USING TIMESTAMP ?",
    "seeds": "INSERT INTO seeds (seed_id, site, document) VALUES (?, ?, ?) USING TIMESTAMP ?",
    "rejections": "INSERT INTO rejections (seed_id, document) VALUES (?, ?) USING TIMESTAMP ?",
    "pages": "INSERT INTO pages (run_id, bucket, url_key, document) VALUES (?, ?, ?, ?) USING TIMESTAMP ?",
    "outcomes": "INSERT INTO outcomes (run_id, bucket, url_key, document) VALUES (?, ?, ?, ?)",
    "bodies": "INSERT INTO bodies (digest, body) VALUES (?, ?) USING TIMESTAMP ?",
    "no seed": "DELETE FROM seeds USING TIMESTAMP ? WHERE seed_id = ? AND site = ?",
    "no rejection": "DELETE FROM rejections USING TIMESTAMP ? WHERE seed_id = ?",
}


class CassandraStore:
    def __init__(self, settings: Settings) -> None:
        self._where = f"Cassandra at {settings.cassandra}"
        self._session = connect(settings, CONNECT_SECONDS)
        self._slots = asyncio.Semaphore(MAX_WRITES)
        self._prepared: dict[str, Any] = {}
        try:
            self._session.execute(f"USE {keyspace_of(settings)}")
            # Its replication tells the driver which node has a row.
            self._session.cluster.refresh_keyspace_metadata(self._session.keyspace, max_schema_agreement_wait=0)
            self._writes = {name: self._prepare(text) for name, text in _WRITES.items()}
        except DRIVER_ERRORS as error:
            self.close()
            if isinstance(error, InvalidRequest):
                raise FatalError(
                    f"{self._where} lacks the tables of '{settings.namespace}'. Run `evercrawl init`."
                ) from None
            raise FatalError(f"{self._where} failed: {error}") from None

    async def put_observation(self, observation: Observation) -> None:
        cell = Cell(documents.offer_document(observation), write_stamp(observation.fetched_at))
        for run_id in (observation.run_id, None):
            await self.put_offer_cell(observation.site, observation.offer_id, run_id, cell)

    async def put_offer_cell(self, site: str, offer_id: str, run_id: str | None, cell: Cell) -> None:
        _keys(site, offer_id, *([] if run_id is None else [run_id]))
        if run_id is None:
            await self._write("offers", site, _bucket(offer_id), offer_id, _json(cell.document), cell.stamp)
        else:
            await self._write("history", offer_id, _month(run_id), run_id, _json(cell.document), cell.stamp)

    async def put_run(self, run: RunStatus) -> None:
        site, run_id = _keys(run.site, run.run_id)
        await self._write("runs", site, _month(run_id), run_id, _json(documents.run_document(run)), run.version)

    async def put_seed(self, status: SeedStatus) -> None:
        key = _keys(status.seed_id, status.site)
        if status.state == SeedState.REMOVED:
            await self._write("no seed", status.version, *key)
        else:
            await self._write("seeds", *key, _json(documents.seed_document(status)), status.version)

    async def put_receipt(self, receipt: SeedReceipt) -> None:
        (seed_id,) = _keys(receipt.seed_id)
        if receipt.rejection is None:
            await self._write("no rejection", receipt.sequence, seed_id)
        else:
            await self._write("rejections", seed_id, _json(documents.rejection_document(receipt)), receipt.sequence)

    async def put_page(self, page: Page) -> None:
        run_id, key = _keys(page.ticket.run_id, url_key(page.url))
        stamp, document = write_stamp(page.fetched_at), documents.page_document(page)
        await self._write("bodies", document["digest"], page.body, stamp)
        await self._write("pages", run_id, _bucket(key), key, _json(document), stamp)

    async def put_outcome(self, outcome: UrlOutcome) -> None:
        run_id, key = _keys(outcome.run_id, url_key(outcome.url))
        await self._write("outcomes", run_id, _bucket(key), key, _json(to_plain(outcome)))

    def offers(self, site: str | None) -> Iterator[Document]:
        if site is None:
            return self._documents("offers")
        return self._documents("offers WHERE site = ? AND bucket = ?", ((site, n) for n in range(BUCKETS)))

    def history(self, site: str | None) -> Iterator[Document]:
        if site is None:
            return self._documents("history")
        months = self._months_of(site)
        keys = ((offer["offer_id"], month) for offer in self.offers(site) for month in months)
        return self._documents("history WHERE offer_id = ? AND month = ?", keys)

    def runs(self, site: str | None) -> Iterator[Document]:
        if site is None:
            return self._documents("runs")
        return self._documents("runs WHERE site = ? AND month = ?", ((site, month) for month in self._months_of(site)))

    def seeds(self) -> Iterator[Document]:
        return self._documents("seeds")

    def rejections(self) -> Iterator[Document]:
        return self._documents("rejections")

    def pages(self, run_id: str) -> Iterator[Document]:
        return self._documents("pages WHERE run_id = ? AND bucket = ?", ((run_id, n) for n in range(BUCKETS)))

    def page(self, run_id: str, url: str) -> Document | None:
        return self._of_url("pages", run_id, url_key(url))

    def outcome(self, run_id: str, url: str) -> Document | None:
        return self._of_url("outcomes", run_id, url_key(url))

    def packed_body(self, digest: str) -> bytes | None:
        return next((body for (body,) in self._read("SELECT body FROM bodies WHERE digest = ?", [(digest,)])), None)

    def offer_ids(self, site: str) -> Iterator[str]:
        keys = ((site, n) for n in range(BUCKETS))
        return (one for (one,) in self._read("SELECT offer_id FROM offers WHERE site = ? AND bucket = ?", keys))

    def offer_cells(self, site: str, offer_id: str, run_ids: Collection[str]) -> OfferCells:
        # The writer stores the latest last. Reading it first, its run is in the history that is read next.
        query = "SELECT document, WRITETIME(document) FROM offers WHERE site = ? AND bucket = ? AND offer_id = ?"
        latest = [
            Cell(json.loads(text), stamp) for text, stamp in self._read(query, [(site, _bucket(offer_id), offer_id)])
        ]
        runs = {*run_ids, *(cell.document["run_id"] for cell in latest if cell.document)}
        query = "SELECT run_id, document, WRITETIME(document) FROM history WHERE offer_id = ? AND month = ?"
        rows = self._read(query, ((offer_id, month) for month in set(map(_month, runs))))
        return OfferCells(next(iter(latest), None), {run: Cell(json.loads(text), stamp) for run, text, stamp in rows})

    def commit(self) -> None:
        """Each write is safe once it returns."""

    def close(self) -> None:
        self._session.cluster.shutdown()

    def _prepare(self, text: str) -> Any:
        if text not in self._prepared:
            statement = self._prepared[text] = self._session.prepare(text)
            statement.is_idempotent = True  # or the driver would never try a second node
            statement.fetch_size = 1000
        return self._prepared[text]

    async def _write(self, name: str, *values: object) -> None:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[BaseException | None] = loop.create_future()

        def settle(error: BaseException | None) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(lambda: None if done.done() else done.set_result(error))

        async with self._slots:
            with metrics.calling(metrics.Dependency.CASSANDRA):
                self._session.execute_async(self._writes[name], values).add_callbacks(lambda _: settle(None), settle)
                if error := await done:
                    raise UnavailableError(f"{self._where}: {error}") from error

    def _of_url(self, table: str, run_id: str, key: str) -> Document | None:
        source = f"{table} WHERE run_id = ? AND bucket = ? AND url_key = ?"
        return next(self._documents(source, [(run_id, _bucket(key), key)]), None)

    def _months_of(self, site: str) -> list[str]:
        return sorted(
            month for found, month in self._read("SELECT DISTINCT site, month FROM runs", [()]) if found == site
        )

    def _documents(self, source: str, keys: Iterable[tuple[object, ...]] = ((),)) -> Iterator[Document]:
        return filter(None, (json.loads(text) for (text,) in self._read(f"SELECT document FROM {source}", keys)))

    def _read(self, query: str, keys: Iterable[tuple[object, ...]]) -> Iterator[Any]:
        try:
            statement, remaining = self._prepare(query), iter(keys)
            while pending := [self._session.execute_async(statement, key) for key in islice(remaining, MAX_READS)]:
                for result in pending:
                    yield from result.result()
        except DRIVER_ERRORS as error:
            raise FatalError(f"{self._where} failed during a read, so the output is incomplete: {error}") from None


def _keys(*parts: str) -> tuple[str, ...]:
    """Cassandra would refuse these for ever, which must not pass for an outage."""
    if not all(0 < len(part.encode()) <= MAX_KEY_BYTES for part in parts):
        raise BadRecordError("a key is empty or too long")
    return parts


def _bucket(name: str) -> int:
    return zlib.crc32(name.encode()) % BUCKETS


def _month(run_id: str) -> str:
    return run_id[:6]


def _json(document: Document | None) -> str:
    return json.dumps(document, ensure_ascii=False)
