"""evercrawl and its peers on the same loopback shops."""
