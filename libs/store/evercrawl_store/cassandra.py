"""The tables of a cluster."""

import asyncio
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from cassandra import InvalidRequest
from cassandra.query import BatchStatement, BatchType

from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.capacity import Capacity
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra_reconnect import ReconnectingSession
from evercrawl_store.cassandra_session import DRIVER_ERRORS, keyspace_of
from evercrawl_store.cassandra_values import row_from_cassandra, to_cassandra
from evercrawl_store.read_batches import Likeness, Part, ReadBatches
from evercrawl_store.store import Store
from evercrawl_store.tables import BATCH, DESCRIPTIONS, Key, Row, Table, Typed
from evercrawl_store.write_batches import WriteBatches

CONNECT_SECONDS = 8
READ_AHEAD = (1, 2, 4, 8, 16)  # partitions at once: few at first, for a reader that wants only a page
ROWS_AHEAD = 64
MAX_KEY_BYTES = 2000
_EXPIRES_TOO_LATE = re.compile(r"ttl of (\d+) seconds exceeds maximum supported expiration date")


def cassandra_store(settings: Settings, seconds: float = CONNECT_SECONDS) -> Store:
    return Store(CassandraBackend(settings, seconds), settings)


class CassandraBackend:
    def __init__(self, settings: Settings, seconds: float) -> None:
        self._where = f"Cassandra at {settings.cassandra}"
        self._keyspace = keyspace_of(settings)
        self._slots = Capacity(1, lambda: self._link.load.calls)
        self._batches = WriteBatches(self._send_writes)
        self._reads = ReadBatches(self._read_together)
        self._preparing = asyncio.Lock()
        self._prepared: dict[str, Any] = {}
        self._refused_seconds = math.inf
        self._link = ReconnectingSession(settings, seconds, self._adopt_session)
        try:
            self._adopt_session()
        except DRIVER_ERRORS as error:
            self.close()
            if isinstance(error, InvalidRequest):
                raise FatalError(
                    f"{self._where} lacks the tables of '{settings.namespace}'. Run `evercrawl init`."
                ) from None
            raise FatalError(f"{self._where} failed: {error}") from None

    async def put(
        self, table: Table, key: Key, value: str | bytes, stamp: int | None, seconds: int = 0, typed: Typed = ()
    ) -> None:
        """Cassandra refuses a row that would expire after 2038, by its own clock. Such a row is kept forever."""
        seconds = seconds if seconds < self._refused_seconds else 0
        text, values = (
            f"{_insert(self._keyspace, table)} USING TTL ?",
            (*_checked(key), value, *to_cassandra(table, typed), seconds),
        )
        if stamp is not None:
            text, values = f"{text} AND TIMESTAMP ?", (*values, stamp)
        statement = await self._bound(text, values)
        try:
            await self._batches.write(statement, sum(map(len, filter(None, statement.values))))
        except UnavailableError as error:
            if not (refusal := _EXPIRES_TOO_LATE.search(str(error))):
                raise
            # The refused row may be another of the same batch.
            if (refused := int(refusal[1])) < self._refused_seconds:
                self._refused_seconds = refused
                log.warning("Cassandra cannot expire rows this late, so they are kept", days=refused // 86400)
            await self.put(table, key, value, stamp, seconds, typed)

    async def put_first(self, table: Table, key: Key, value: str) -> bool:
        statement = await self._bound(f"{_insert(self._keyspace, table)} IF NOT EXISTS", (*_checked(key), value))
        is_applied, *found = (await self._call(statement))[0]
        return bool(is_applied) or value in found  # the driver may have sent it twice

    async def delete(self, table: Table, key: Key, stamp: int) -> None:
        text = f"DELETE FROM {self._keyspace}.{table.name} USING TIMESTAMP ? WHERE {' AND '.join(table.where(key))}"
        await self._call(await self._bound(text, (stamp, *_checked(key))))

    async def fetch(
        self, table: Table, key: Key, after: str | None = None, *, descending: bool = False, limit: int = BATCH
    ) -> list[Row]:
        if key and not after and not descending:
            return await self._reads.read(table, _checked(key), limit)
        text, values = (
            f"{_select(self._keyspace, table, len(key), bool(after), descending)} LIMIT ?",
            (*_checked(key), *filter(None, [after])),
        )
        return [row_from_cassandra(table, row) for row in await self._call(await self._bound(text, (*values, limit)))]

    def scan(
        self,
        table: Table,
        keys: Iterable[Key] | None = None,
        *,
        after: str | None = None,
        descending: bool = False,
        batch: int = BATCH,
        within: tuple[str, str] | None = None,
    ) -> Iterator[Row]:
        def start(key: Key) -> Any:
            nonlocal after
            statement = self._prepare(
                _select(self._keyspace, table, len(key), bool(after), descending, is_bounded=bool(within))
            )
            query = statement.bind((*key, *filter(None, [after]), *(within or ())))
            query.fetch_size, after = batch, None
            return self._link.session.execute_async(query)

        remaining, counts = iter([()] if keys is None else keys), iter(READ_AHEAD)
        try:
            while some := list(islice(remaining, next(counts, READ_AHEAD[-1]))):
                if len(some[0]) == len(table.columns):  # single rows are small
                    some += islice(remaining, ROWS_AHEAD - len(some))
                pending = list(map(start, some))
                for result in pending:
                    yield from (row_from_cassandra(table, row) for row in result.result())
        except DRIVER_ERRORS as error:
            raise FatalError(f"{self._where} failed during a read, so the output is incomplete: {error}") from None

    def is_cut_off(self) -> bool:
        return self._link.is_cut_off

    def commit(self) -> None:
        """Each write is safe once it returns."""

    def close(self) -> None:
        self._link.close()

    def _adopt_session(self) -> None:
        self._prepared = {}
        self._prepare(_select(self._keyspace, DESCRIPTIONS, 1))  # the last table that `init` makes
        # Its replication tells the driver which node has a row.
        self._link.session.cluster.refresh_keyspace_metadata(self._keyspace.strip('"'), max_schema_agreement_wait=0)

    def _prepare(self, text: str) -> Any:
        if (statement := self._prepared.get(text)) is None:
            statement = self._link.session.prepare(text)
            statement.is_idempotent = True  # or the driver would never try a second node
            self._prepared[text] = statement
        return statement

    async def _bound(self, text: str, values: tuple[object, ...]) -> Any:
        return (self._prepared.get(text) or await self._prepare_aside(text)).bind(values)

    async def _read_together(self, likeness: Likeness, parts: list[Part]) -> dict[Part, list[Row]]:
        table, prefix, limit = likeness
        varied = table.columns[len(prefix)]
        conditions = " AND ".join([*table.where(prefix), f"{varied} IN ?"])
        text = f"SELECT {varied}, {_selection(table)} FROM {self._keyspace}.{table.name} WHERE {conditions}"
        most = limit if varied in table.partition else len(parts)
        statement = await self._bound(f"{text} PER PARTITION LIMIT ?", (*prefix, parts, most))
        statement.fetch_size = None  # all in one answer
        found = defaultdict(list)
        for part, *row in await self._call(statement):
            found[part].append(row_from_cassandra(table, row))
        return found

    async def _send_writes(self, writes: list[Any]) -> None:
        statement = writes[0]
        if len(writes) > 1:
            statement = BatchStatement(BatchType.UNLOGGED)
            statement.is_idempotent = True
            for write in writes:
                statement.add(write)
        await self._call(statement)

    async def _call(self, statement: Any) -> Any:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[Any] = loop.create_future()

        def settle(result: object) -> None:
            answer = result, time.monotonic()  # a busy event loop is not Cassandra's delay
            if not loop.is_closed():
                loop.call_soon_threadsafe(lambda: None if done.done() else done.set_result(answer))

        async with self._slots.slot():
            with metrics.calling(metrics.Dependency.CASSANDRA):
                started = time.monotonic()
                self._link.session.execute_async(statement).add_callbacks(settle, settle)
                result, ended = await done
                self._link.load.note(ended - started)
                if isinstance(result, Exception):
                    raise UnavailableError(f"{self._where}: {result}") from result
        return result

    async def _prepare_aside(self, text: str) -> Any:
        try:
            async with self._preparing:
                with metrics.calling(metrics.Dependency.CASSANDRA):
                    return self._prepared.get(text) or await asyncio.to_thread(self._prepare, text)
        except DRIVER_ERRORS as error:
            raise UnavailableError(f"{self._where}: {error}") from error


@cache
def _insert(keyspace: str, table: Table) -> str:
    columns = (*table.columns, table.value, *table.typed)
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {keyspace}.{table.name} ({', '.join(columns)}) VALUES ({marks})"


@cache
def _select(
    keyspace: str,
    table: Table,
    given: int,
    resumes: bool = False,
    descending: bool = False,
    *,
    is_bounded: bool = False,
) -> str:
    conditions = table.where(("",) * given) + [f"{table.clustering} {'<' if descending else '>'} ?"] * resumes
    conditions += [f"{table.clustering} >= ? AND {table.clustering} <= ?"] * is_bounded
    return (
        f"SELECT {_selection(table)} FROM {keyspace}.{table.name}"
        + f" WHERE {' AND '.join(conditions)}" * bool(conditions)
        + f" ORDER BY {table.clustering} DESC" * descending
    )


def _selection(table: Table) -> str:
    return f"{table.columns[-1]}, {', '.join(table.read or [table.value])}, WRITETIME({table.value})"


def _checked(key: Key) -> Key:
    """Cassandra would refuse these for ever, which must not pass for an outage."""
    if not all(0 < len(str(part).encode()) <= MAX_KEY_BYTES for part in key):
        raise BadRecordError("a key is empty or too long")
    return key
