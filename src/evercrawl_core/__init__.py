"""What the services share: records, topics, the consumer loop, stores and settings."""
