"""Gives the offers and the history of format 1 their typed columns. It only adds, so format 1 can still read them.

Each column gets the stamp and the lifetime of its row's document. So a writer or a purge may run meanwhile.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from cassandra.cluster import Session
from cassandra.concurrent import execute_concurrent
from cassandra.query import BatchStatement, BatchType, SimpleStatement

from evercrawl_store.cassandra_values import to_cassandra
from evercrawl_store.history import HAS_HOURS, hour_key
from evercrawl_store.offers import history_columns, latest_columns
from evercrawl_store.tables import BATCH, HISTORY, OFFERS, Table, Typed
from evercrawl_store.write_batches import MAX_WRITES

CALLS_AT_ONCE = 16
MAX_LISTED = 100_000


def type_format_1_rows(session: Session, say: Callable[[str], None]) -> None:
    """It reads all history, but only if format 1 has stored a run since the last time."""
    done = session.execute("SELECT document FROM shelves WHERE shelf = %s AND name = %s", HAS_HOURS).one()
    newest, typed_until = _newest_format_1_run(session), json.loads(done[0]).get("until", 0) if done else -1
    if newest > typed_until:
        if newest:
            say("Filling the typed columns of the stored offers and history. The crawl does not wait for that.")
            _write(session, _offer_updates(session), 1)  # long names could make a batch too large
            _write(session, _history_updates(session), MAX_WRITES)
        mark = json.dumps({"until": newest})
        session.execute("INSERT INTO shelves (shelf, name, document) VALUES (%s, %s, %s)", (*HAS_HOURS, mark))


def _newest_format_1_run(session: Session) -> int:
    """Its stamp. Only format 1 wrote to `labels`, and only later ones give a run its advice."""
    if not session.execute("SELECT site FROM labels LIMIT 1").one():
        return 0
    runs = session.execute(SimpleStatement("SELECT document, WRITETIME(document) FROM runs", fetch_size=BATCH))
    return max((stamp for text, stamp in runs if "advice" not in json.loads(text)), default=1)


def _offer_updates(session: Session) -> Iterator[Any]:
    update = _update(session, OFFERS)
    return (update(place, latest_columns(json.loads(text))) for place, text in _rows(session, OFFERS) if place)


def _history_updates(session: Session) -> Iterator[Any]:
    """A try that was cut short may have typed a row, and not listed its hour."""
    update, listed = _update(session, HISTORY), set[tuple[str, str]]()
    put_hour = session.prepare("INSERT INTO shelves (shelf, name, document) VALUES (?, ?, '{}')")
    for place, text in _rows(session, HISTORY):
        if isinstance(row := json.loads(text), list):  # format 2 wrote it
            continue
        if row and (hour := hour_key(row["site"], row["run_id"], row["fetched_at"])) not in listed:
            if len(listed) >= MAX_LISTED:
                listed.clear()
            listed.add(hour)
            yield put_hour.bind(hour)
        if place:
            yield update(place, history_columns(row["site"] if row else None, row))


def _rows(session: Session, table: Table) -> Iterator[tuple[list[Any] | None, str]]:
    """Each row's lifetime, stamp and key, or None if it is typed already, and its document."""
    columns = f"document, WRITETIME(currency), TTL(document), WRITETIME(document), {', '.join(table.columns)}"
    rows = session.execute(SimpleStatement(f"SELECT {columns} FROM {table.name}", fetch_size=BATCH), timeout=60)
    for text, typed_at, seconds, stamp, *key in rows:
        if text:
            yield None if typed_at == stamp else [0 if seconds is None else max(seconds, 1), stamp, *key], text


def _update(session: Session, table: Table) -> Callable[[list[Any], Typed], Any]:
    statement = session.prepare(
        f"UPDATE {table.name} USING TTL ? AND TIMESTAMP ? SET {', '.join(f'{name} = ?' for name in table.typed)} "
        f"WHERE {' AND '.join(f'{name} = ?' for name in table.columns)}"
    )
    return lambda place, typed: statement.bind((*place[:2], *to_cassandra(table, typed), *place[2:]))


def _write(session: Session, updates: Iterator[Any], size: int) -> None:
    while some := list(islice(updates, BATCH)):
        batches = [(_batch(some[first : first + size]), ()) for first in range(0, len(some), size)]
        execute_concurrent(session, batches, concurrency=CALLS_AT_ONCE)


def _batch(updates: Iterable[Any]) -> Any:
    batch = BatchStatement(BatchType.UNLOGGED)
    batch.is_idempotent = True
    for update in updates:
        batch.add(update)
    return batch
