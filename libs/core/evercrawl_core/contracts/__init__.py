"""What the services say to each other: topics, records, and their encoding."""
