"""The tables whose rows go over as they are. Each keeps its stamp, so no repeat undoes what the cluster did since."""

from collections.abc import Iterable

from evercrawl.copying.source import Source, StoredRow
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_store import tables
from evercrawl_store.tables import Backend, Table

AT_ONCE = 200
AS_THEY_ARE = (
    *(tables.DESCRIPTIONS, tables.HISTORY, tables.RUN_OFFERS, tables.ABSENCES, tables.MISSES, tables.CLUES),
    *(tables.READINGS, tables.RUN_URLS, tables.OUTCOMES, tables.RUNS, tables.LAST_RUNS, tables.SHORTLISTS),
    tables.MATCHES,
)
_SHELVES_OF_A_SITE = ("months", "hours", "changes")


async def put_all(target: Backend, table: Table, rows: Iterable[StoredRow]) -> None:
    await for_each(rows, lambda row: target.put(table, *row), AT_ONCE)


async def copy_shelves(source: Source, target: Backend) -> None:
    """The others are the file's own, such as what it has archived, and to where."""

    def is_wanted(shelf: str, name: str) -> bool:
        kind, _, site = shelf.partition(" ")
        if kind in _SHELVES_OF_A_SITE:
            return site not in source.left_out
        return shelf in ("currencies", "indexed sites") and name not in source.left_out

    await put_all(target, tables.SHELVES, (row for row in source.rows(tables.SHELVES) if is_wanted(*map(str, row.key))))
