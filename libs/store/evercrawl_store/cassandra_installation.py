"""Creates an installation's keyspace and tables, or brings them up to date."""

import re
from collections.abc import Callable

from cassandra.cluster import Session

from evercrawl_core.contracts.bundled import SCHEMAS
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.web.urls import digest
from evercrawl_store.cassandra_session import DRIVER_ERRORS, connect, keyspace_of
from evercrawl_store.cassandra_upgrade import type_format_1_rows

_TOO_OLD = re.compile(r"[1-4]\.")  # for storage-attached indexes and unified compaction


def install_tables(
    settings: Settings,
    replication: int | None,
    seconds: float,
    say: Callable[[str], None],
    outlast_old_writers: Callable[[], None] = lambda: None,
) -> None:
    """Safe to repeat. A keyspace that exists keeps its replication."""
    expected = replication or min(settings.require("cassandra").count(",") + 1, 3)
    session = connect(settings, seconds, lambda session: _local_nodes(session)[1] >= expected)
    session.cluster.max_schema_agreement_wait = seconds  # a node that has just started may miss the first push
    try:
        _refuse_old_nodes(session, settings)
        datacenter, nodes = _local_nodes(session)
        if replication and replication > nodes:
            raise FatalError(f"--replication {replication} needs as many nodes, and Cassandra has {nodes}.")
        session.execute(
            f"CREATE KEYSPACE IF NOT EXISTS {keyspace_of(settings)} WITH replication = %s",
            [{"class": "NetworkTopologyStrategy", datacenter: replication or min(nodes, 3)}],
            timeout=seconds,
        )
        session.execute(f"USE {keyspace_of(settings)}")
        for file in sorted((SCHEMAS / "cql").glob("*.cql")):
            for statement in filter(str.strip, re.sub(r"(?m)^--.*", "", file.read_text()).split(";")):
                _apply(session, statement.strip(), seconds)
        outlast_old_writers()  # or a span of history would lack what they store last
        type_format_1_rows(session, say)
    except DRIVER_ERRORS as error:
        raise FatalError(f"Cassandra at {settings.cassandra} did not finish the tables. Try again: {error}") from None
    finally:
        session.cluster.shutdown()


def _refuse_old_nodes(session: Session, settings: Settings) -> None:
    for host in session.cluster.metadata.all_hosts():
        if _TOO_OLD.match(host.release_version or ""):
            raise FatalError(
                f"Cassandra at {settings.cassandra} has a node of version {host.release_version}. "
                "Upgrade all nodes to 5.0 or later first."
            )


def _apply(session: Session, statement: str, seconds: float) -> None:
    """A table's options are set once, so that an operator's own choice outlasts the next `init`."""
    key = "options set", digest(*statement.split())
    if not re.match(r"ALTER TABLE \w+\s+WITH", statement):
        session.execute(statement, timeout=seconds)
    elif not session.execute("SELECT name FROM shelves WHERE shelf = %s AND name = %s", key).one():
        session.execute(statement, timeout=seconds)
        session.execute("INSERT INTO shelves (shelf, name, document) VALUES (%s, %s, '{}')", key)


def _local_nodes(session: Session) -> tuple[str, int]:
    (datacenter,) = session.execute("SELECT data_center FROM system.local").one()
    hosts = session.cluster.metadata.all_hosts()
    return datacenter, sum(host.datacenter == datacenter and host.is_up is not False for host in hosts)
