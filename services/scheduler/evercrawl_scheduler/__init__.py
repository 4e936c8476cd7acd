"""When? Cron, the life of a run, the pace of each host, and which URL goes next."""
