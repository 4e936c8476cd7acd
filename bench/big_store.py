"""Opens a large store in either mode."""

import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from cassandra.cluster import ResponseFuture
from cassandra.query import BatchStatement, BatchType

from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra_session import connect, keyspace_of
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.tables import Table
from support.copied_rows import rows_for_cassandra
from support.modes import Cluster, Mode, OneMachine


@contextmanager
def opened(file: Path, copied: Mapping[Table, str] | None) -> Iterator[Mode]:
    """The file itself, or one Cassandra node with those rows of each table in `copied` that meet its condition."""
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        if copied is None:
            (folder / "evercrawl.db").symlink_to(file.resolve())
            yield OneMachine(folder)
        else:
            servers = running.enter_context(Servers(fetch_programs(print), folder, 1))
            cluster = running.enter_context(closing(Cluster(servers, folder)))
            cluster("init", "--partitions", 2)
            _copy_to_cassandra(file, cluster, copied)
            yield cluster


def _copy_to_cassandra(file: Path, cluster: Cluster, copied: Mapping[Table, str]) -> None:
    """In batches: the writer would take an hour."""
    settings = Settings(cassandra=cluster.variables["EVERCRAWL_CASSANDRA"], namespace=cluster.namespace)
    session = connect(settings, 10)
    session.execute(f"USE {keyspace_of(settings)}")
    with closing(SqliteBackend(file, create=False)) as source:
        for table, condition in copied.items():
            text, rows = rows_for_cassandra(
                source.db, table.name, f"WHERE {condition} ORDER BY {', '.join(table.columns)}"
            )
            insert, partitions = session.prepare(text), groupby(rows, itemgetter(slice(len(table.partition))))
            batches = (batch for _, rows in partitions for batch in _batches(insert, rows))
            pending: deque[ResponseFuture] = deque()
            for batch in batches:
                pending.append(session.execute_async(batch, timeout=60))
                if len(pending) > 8:
                    pending.popleft().result()
            for one in pending:
                one.result()
    session.cluster.shutdown()


def _batches(insert, rows):  # type: ignore[no-untyped-def]
    while some := list(islice(rows, 200)):
        batch = BatchStatement(BatchType.UNLOGGED)
        batch.add_all([insert] * len(some), some)
        yield batch
