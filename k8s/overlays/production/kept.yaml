# A patch for Kafka, Cassandra and what they need in order to run.
kind: Any
metadata:
  name: any
  labels: {evercrawl/kept: "true"}
