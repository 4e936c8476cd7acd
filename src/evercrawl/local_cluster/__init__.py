"""Real Kafka, Cassandra and Redis on loopback, with no Docker: for `evercrawl cluster` and the tests."""
