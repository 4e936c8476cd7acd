"""What runs a service: stages, replicas, Kafka, parsers and settings."""
