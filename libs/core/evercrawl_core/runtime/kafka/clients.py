"""Names and client settings. The timeouts are short so that a dead broker costs seconds, not minutes."""

import logging
from dataclasses import dataclass, field
from typing import Any

from confluent_kafka import KafkaError

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_core.runtime.settings import Settings

# The least that brokers allow by default. Heartbeats come from a thread of librdkafka, which Python cannot hold up.
SESSION_SECONDS = 6

# Given a logger, librdkafka keeps its lines off standard error. What matters arrives in `error_cb`.
_silence = logging.getLogger("librdkafka")
_silence.disabled = True


@dataclass(frozen=True)
class Kafka:
    servers: str
    namespace: str
    security: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, settings: Settings) -> "Kafka":
        return cls(settings.require("kafka"), settings.namespace, _security(settings))

    def name(self, thing: Topic | str) -> str:
        """Of a topic, a consumer group or a transactional id."""
        return f"{self.namespace}.{thing}"

    def client_config(self) -> dict[str, Any]:
        return self.security | {
            "bootstrap.servers": self.servers,
            "client.id": self.namespace,
            "logger": _silence,
            "log_level": 0,
            # Below a broker's own timeouts: only hanging up makes a client ask another broker who leads now.
            "socket.timeout.ms": 5000,
            "socket.connection.setup.timeout.ms": 3000,
            "topic.metadata.refresh.interval.ms": 5000,
            "reconnect.backoff.max.ms": 1000,
            "retry.backoff.ms": 20,
            "enable.metrics.push": False,
        }

    def producer_config(self) -> dict[str, Any]:
        return self.client_config() | {
            "enable.idempotence": True,
            "partitioner": "murmur2_random",  # as Java's clients do
            "linger.ms": 25,  # a broker's cost is per write, not per record
            "compression.type": "lz4",
            "message.max.bytes": 11 * 2**20,
            "request.timeout.ms": 7000,
            # Callers wait for their acknowledgements, which is what bounds the queue.
            "queue.buffering.max.messages": 0,
            "queue.buffering.max.kbytes": 2**31 - 1,
        }

    def consumer_config(self, group: str) -> dict[str, Any]:
        return self.client_config() | {
            "group.id": self.name(group),
            "client.id": self.name(group),  # which tells it from a consumer of format 1
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            "isolation.level": "read_committed",
            "partition.assignment.strategy": "cooperative-sticky",
            "session.timeout.ms": SESSION_SECONDS * 1000,
            "heartbeat.interval.ms": 400,  # a member hears of a rebalance no sooner, and a rollout brings many
            # A broker that is cut off from its peers still takes itself for the leader, and says so when asked.
            "topic.metadata.refresh.interval.ms": 2000,
            "metadata.max.age.ms": 30_000,
            "fetch.wait.max.ms": 500,
            "fetch.queue.backoff.ms": 50,
            "queued.max.messages.kbytes": 16 * 1024,
        }


def _security(settings: Settings) -> dict[str, str]:
    transport = "SSL" if settings.kafka_tls or settings.kafka_ca else "PLAINTEXT"
    # The client's own OpenSSL does not know where this system keeps its authorities.
    config = {"security.protocol": transport, "ssl.ca.location": str(settings.kafka_ca or "probe")}
    if settings.kafka_user is None:
        return config
    return config | {
        "security.protocol": f"SASL_{transport}",
        "sasl.mechanism": settings.kafka_mechanism,
        "sasl.username": settings.kafka_user,
        "sasl.password": settings.kafka_password.get_secret_value(),
    }


def log_client_error(error: KafkaError) -> None:
    metrics.DEPENDENCY_ERRORS.labels(metrics.Dependency.KAFKA).inc()
    warn_rarely("kafka client", cause=error.str())
