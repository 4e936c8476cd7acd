"""Where results are kept: Cassandra for a cluster, SQLite for one machine."""
