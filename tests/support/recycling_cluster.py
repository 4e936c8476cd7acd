"""A test's own cluster that takes over the tables of the test before it.

Otherwise Cassandra would gather two thousand tables, and it reads the whole schema again at each change of it.
"""

from evercrawl_store.cassandra_session import connect, keyspace_of
from support.modes import Cluster

SECONDS = 120


class RecyclingCluster(Cluster):
    """Only if its first command comes from `init`, so a test can still start with no tables, or with older ones."""

    def __init__(self, servers, folder):
        super().__init__(servers, folder, is_warm=True)
        self._is_untouched, self._recycles = True, False

    def __call__(self, *arguments, **options):
        self._is_untouched = False
        return super().__call__(*arguments, **options)

    def init(self, partitions):
        self._recycles |= self._is_untouched
        if self._is_untouched and self.servers.spare_keyspaces:
            spare = {"EVERCRAWL_KEYSPACE": self.servers.spare_keyspaces.pop()}
            self.variables |= spare
            self.services.variables |= spare
            self._empty_the_tables()
        super().init(partitions)

    def close(self):
        super().close()
        if self._recycles:
            self.servers.spare_keyspaces.append(self.keyspace)

    def _empty_the_tables(self):
        with (session := connect(self.settings, SECONDS)).cluster:
            query = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = %s"
            for (table,) in session.execute(query, [self.keyspace]).all():
                session.execute(f"TRUNCATE {keyspace_of(self.settings)}.{table}", timeout=SECONDS)
