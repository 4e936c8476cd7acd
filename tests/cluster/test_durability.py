"""The writer commits a record once Cassandra has acknowledged it, so that answer must outlive a kill."""

import asyncio
import signal
import time
from contextlib import closing, suppress
from functools import partial
from itertools import count

from evercrawl.local_cluster.process import is_listening
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.settings import Settings, split_addresses
from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.tables import SHELVES
from support.modes import Cluster

KILL_AFTER = 500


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


def test_a_killed_cassandra_keeps_every_write_that_it_acknowledged(programs, own_stack, tmp_path):
    with Servers(programs, tmp_path, 1, short_lived=True) as servers:
        cluster, (node,) = Cluster(servers, tmp_path), servers.cassandra
        cluster("init", "--partitions", 1)
        settings = Settings(cassandra=servers.variables["EVERCRAWL_CASSANDRA"], namespace=cluster.namespace)
        assert "commitlog_sync" not in cluster("doctor").stdout

        acknowledged = asyncio.run(write_until_killed(settings, node))
        assert node.wait(10) == -signal.SIGKILL
        node.start()
        node.await_ready(partial(is_listening, *split_addresses(settings.cassandra, 0)[0]))

        with closing(CassandraBackend(settings, 30)) as backend:
            stored = {row.name for row in backend.scan(SHELVES, [("test",)])}
    assert len(acknowledged) >= KILL_AFTER
    assert len(acknowledged - stored) == 0


def test_doctor_warns_of_a_cassandra_that_would_not(programs, own_stack, tmp_path, monkeypatch):
    monkeypatch.setattr("evercrawl.local_cluster.servers.DURABLE_WRITES", ())
    with Servers(programs, tmp_path, 1, short_lived=True) as servers:
        cluster = Cluster(servers, tmp_path)
        cluster("init", "--partitions", 1)
        assert "commitlog_sync is periodic" in cluster("doctor").stdout
