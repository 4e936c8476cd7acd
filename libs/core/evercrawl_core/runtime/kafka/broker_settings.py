"""What Kafka's brokers need, so that losing one of them pauses a crawl only briefly."""

FAILOVER_SETTINGS = {
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    "request.timeout.ms": 5000,  # a transaction waits this long for a frozen broker to take its marker
}
