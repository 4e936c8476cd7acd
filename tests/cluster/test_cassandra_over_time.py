"""What the years do to a store."""

import asyncio
from contextlib import closing

from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.cassandra_session import connect, keyspace_of
from evercrawl_store.tables import SHELVES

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
