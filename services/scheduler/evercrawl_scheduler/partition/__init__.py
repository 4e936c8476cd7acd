"""All of the scheduler's Kafka: who owns a partition, and how its state commits."""
