"""The topology in one process: the services' own code, with queues for Kafka and one SQLite file for the rest."""
