"""Is the crawl well? Lag from outside each group, the servers' redundancy, and the health of each site."""
