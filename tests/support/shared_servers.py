"""The servers that most tests share."""

from evercrawl.local_cluster.servers import Servers


class SharedServers(Servers):
    """No test kills them, so Cassandra need not flush its schema for each of a thousand new tables."""

    cassandra_heap = "4g"  # each table takes about a megabyte, and each test's own cluster has thirty

    def __init__(self, programs, folder):
        super().__init__(programs, folder, 1, short_lived=True)
        self._java += ["-Dcassandra.test.flush_local_schema_changes=false"]
