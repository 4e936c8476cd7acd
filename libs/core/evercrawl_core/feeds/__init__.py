"""What the services agree on about catalogue feeds."""
