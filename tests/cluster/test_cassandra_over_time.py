"""What the years do to a store that stays open: its nodes move, and its rows would expire after 2038."""

import asyncio
import socket
from contextlib import closing, suppress

from evercrawl.local_cluster.process import stop_all
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import Settings
from evercrawl_store import cassandra_reconnect
from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.cassandra_installation import install_tables
from evercrawl_store.cassandra_session import connect, keyspace_of
from evercrawl_store.tables import SHELVES
from support.command import eventually

DAY = 86400


def test_a_row_that_would_expire_after_2038_is_kept_and_its_neighbours_still_expire(cluster):
    lifetimes = {"late": 7000 * DAY, "soon": DAY, "later": 7200 * DAY}

    async def write(backend):
        await asyncio.gather(*(backend.put(SHELVES, ("2038", name), "{}", 1, one) for name, one in lifetimes.items()))

    with closing(CassandraBackend(cluster.settings, 30)) as backend:
        asyncio.run(write(backend))
    session, table = connect(cluster.settings, 30), f"{keyspace_of(cluster.settings)}.{SHELVES.name}"
    with session.cluster:
        query = f"SELECT {SHELVES.columns[1]}, TTL({SHELVES.value}) FROM {table} WHERE {SHELVES.columns[0]} = '2038'"
        left = dict(session.execute(query).all())
    assert (left["late"], left["later"]) == (None, None)
    assert DAY / 2 < left["soon"] <= DAY


def test_a_store_finds_cassandra_again_when_all_its_nodes_have_moved(programs, own_stack, tmp_path, monkeypatch):
    def names():
        with suppress(FatalError):
            return [row.name for row in backend.scan(SHELVES, [("moved",)])]

    addresses, resolve = {"nodes.test": "127.0.0.1"}, socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: resolve(addresses.get(host, host), *a, **k))
    monkeypatch.setattr(cassandra_reconnect, "PROBE_SECONDS", 1)
    with Servers(programs, tmp_path, 1, short_lived=True) as servers:
        stop_all(servers.kafka, 0)
        settings = Settings(cassandra=servers.variables["EVERCRAWL_CASSANDRA"].replace("127.0.0.1", "nodes.test"))
        install_tables(settings, 1, 60, print)
        with closing(CassandraBackend(settings, 30)) as backend:
            asyncio.run(backend.put(SHELVES, ("moved", "before"), "{}", 1))
            assert names() == ["before"]

            stop_all(servers.cassandra, 0)
            config, addresses["nodes.test"] = tmp_path / "cassandra-1.yaml", "127.0.0.2"
            config.write_text(config.read_text().replace("127.0.0.1", "127.0.0.2"))
            servers.cassandra[0].start()

            eventually(names, 120)
            asyncio.run(backend.put(SHELVES, ("moved", "since"), "{}", 1))
            assert names() == ["before", "since"]
