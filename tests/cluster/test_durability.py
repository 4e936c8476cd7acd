"""The writer commits a record once Cassandra has acknowledged it, so that answer must outlive a kill."""

import asyncio
import json
import signal
import socket
import time
from contextlib import closing, suppress
from itertools import count

from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.settings import Settings
from evercrawl_store import cassandra_reconnect
from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.tables import SHELVES
from support.command import eventually
from support.modes import Cluster
from support.shared_servers import DisposableServers

KILL_AFTER = 500


class MovingServers(DisposableServers):
    def start_cassandra_at(self, host):
        native, gossip, *_ = json.loads((self._folder / "ports.json").read_text())
        self.cassandra = [self._start_cassandra(0, [host], native, gossip)]


async def write_until_killed(settings, node):
    acknowledged, names = set(), map(str, count())

    async def write(backend):
        with suppress(UnavailableError):
            for name in names:
                await backend.put(SHELVES, ("test", name), "{}", time.time_ns() // 1000)
                acknowledged.add(name)
                if len(acknowledged) == KILL_AFTER:
                    node.send(signal.SIGKILL)

    with closing(CassandraBackend(settings, 30)) as backend:
        await asyncio.gather(*(write(backend) for _ in range(8)))
    return acknowledged


def test_a_killed_cassandra_keeps_every_write_and_is_found_at_its_new_address(
    programs, own_stack, tmp_path, monkeypatch
):
    """It comes back with Cassandra's default settings, of which `doctor` must warn."""

    def stored():
        with suppress(FatalError):
            return {row.name for row in staying_open.scan(SHELVES, [("test",)])}

    addresses, resolve = {"nodes.test": "127.0.0.1"}, socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: resolve(addresses.get(host, host), *a, **k))
    monkeypatch.setattr(cassandra_reconnect, "PROBE_SECONDS", 1)
    with MovingServers(programs, tmp_path) as servers:
        cluster, (node,) = Cluster(servers, tmp_path), servers.cassandra
        cluster.init(partitions=1)
        assert "commitlog_sync" not in cluster("doctor").stdout
        port = cluster.settings.cassandra.rpartition(":")[2]
        by_name = Settings(cassandra=f"nodes.test:{port}", namespace=cluster.namespace)
        with closing(CassandraBackend(by_name, 30)) as staying_open:
            assert stored() == set()
            acknowledged = asyncio.run(write_until_killed(cluster.settings, node))
            assert (node.wait(10), len(acknowledged) >= KILL_AFTER) == (-signal.SIGKILL, True)

            monkeypatch.setattr("evercrawl.local_cluster.servers.DURABLE_WRITES", ())
            addresses["nodes.test"] = "127.0.0.2"
            servers.start_cassandra_at("127.0.0.2")
            assert len(acknowledged - eventually(stored, 120)) == 0
            asyncio.run(staying_open.put(SHELVES, ("test", "since"), "{}", 1))
            assert "since" in stored()
        assert "commitlog_sync is periodic" in cluster("doctor", EVERCRAWL_CASSANDRA=f"127.0.0.2:{port}").stdout
