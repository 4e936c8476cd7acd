"""The servers that most tests share."""

from evercrawl.local_cluster.process import stop_all
from evercrawl.local_cluster.servers import Servers

# Each table would register hundreds of gauges, which only nodetool reads.
WITHOUT_JMX = "-Dorg.apache.cassandra.disable_mbean_registration=true"
# For a Cassandra that no test kills.
UNFLUSHED_SCHEMA = ("-Dcassandra.test.flush_local_schema_changes=false", "-Dcassandra.unsafesystem=true")


class DisposableServers(Servers):
    """One node of each, whose data nobody reads afterwards."""

    def __init__(self, programs, folder):
        super().__init__(programs, folder, 1, short_lived=True)
        self._java.append(WITHOUT_JMX)

    def __exit__(self, *_):
        stop_all(self.processes, grace=0)


class SharedServers(DisposableServers):
    cassandra_heap = "4g"  # each table takes about a megabyte, and each test's own cluster has thirty

    def __init__(self, programs, folder):
        super().__init__(programs, folder)
        self._java += UNFLUSHED_SCHEMA
        self.spare_keyspaces = []

    def cassandra_settings(self, *arguments):
        return super().cassandra_settings(*arguments) | {"auto_snapshot": False}
