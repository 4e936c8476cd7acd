"""Starts Kafka, Cassandra and two Redis servers on loopback, with one node or three."""

import json
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from evercrawl.local_cluster.downloads import Programs
from evercrawl.local_cluster.process import Process, free_ports, is_listening, stop_all
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.kafka.broker_settings import FAILOVER_SETTINGS
from evercrawl_core.runtime.private_files import make_private

# Stopping at the first compiler halves a JVM's CPU in its first minute, and doubles it later.
SHORT_LIVED_JVM = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseTransparentHugePages"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)
CASSANDRA_OPENS = (
    *("jdk.internal.misc", "jdk.internal.ref", "sun.nio.ch", "java.io", "java.nio", "java.lang"),
    *("java.lang.reflect", "java.util", "java.util.concurrent", "java.util.concurrent.atomic"),
)
# By default Cassandra acknowledges a write before its log could replay it. The manifests pass the same options.
DURABLE_WRITES = (
    "-Dcassandra.config.allow_system_properties=true",
    "-Dcassandra.settings.commitlog_sync=batch",
    "-Dcassandra.settings.commitlog_sync_period=0ms",
)
KAFKA_LOG_TIMES = (
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSS",
)
CASSANDRA_LOGBACK = """<configuration>
<appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%date %level %logger{0} %msg%n</pattern></encoder></appender>
<root level="INFO"><appender-ref ref="out"/></root>
</configuration>"""


class Servers:
    """A context manager. The data stays in `folder`, and is there again at the next start."""

    cassandra_heap = "1g"

    def __init__(self, programs: Programs, folder: Path, nodes: int, *, short_lived: bool = False) -> None:
        self._programs = programs
        self._folder = folder.resolve()
        self._nodes = nodes
        self._java = [str(programs.java), "-XX:+UseSerialGC", *(SHORT_LIVED_JVM if short_lived else ())]
        self.kafka: list[Process] = []
        self.cassandra: list[Process] = []
        self.redis: list[Process] = []
        self.variables: dict[str, str] = {}

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        stop_all(self.processes, grace=10)

    @property
    def processes(self) -> list[Process]:
        return self.kafka + self.cassandra + self.redis

    def kafka_command(self, main_class: str) -> list[str]:
        options = ("-Xmx512m", "-XX:MetaspaceSize=128m", *KAFKA_LOG_TIMES)
        return [*self._java, *options, "-cp", f"{self._programs.kafka_jars}/*", main_class]

    def host_of(self, server: str, node: int = 0) -> str:
        """Cassandra's nodes share their ports, so each needs an address of its own."""
        return f"127.0.0.{node + 1}" if server == "cassandra" else "127.0.0.1"

    def launch(self, name: str, command: Sequence[str | Path], timer_slack: float = 0) -> Process:
        return Process(name, command, self._folder, timer_slack=timer_slack)

    def _start(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        native, gossip, bloom, config, *kafka_ports = self._ports()
        brokers, controllers = kafka_ports[: self._nodes], kafka_ports[self._nodes :]
        hosts = [self.host_of("cassandra", node) for node in range(self._nodes)]
        for node in range(self._nodes):
            self.cassandra.append(self._start_cassandra(node, hosts, native, gossip))
        for node in range(self._nodes):
            self.kafka.append(self._start_kafka(node, brokers, controllers))
        self.redis.append(self._start_redis("redis", bloom, "--loadmodule", str(self._programs.bloom_module)))
        self.redis.append(self._start_redis("config-redis", config, "--appendonly", "yes"))
        kafka, redis = [(self.host_of("kafka", n), port) for n, port in enumerate(brokers)], self.host_of("redis")
        addresses = [*kafka, *((host, native) for host in hosts), (redis, bloom), (redis, config)]
        for process, address in zip(self.processes, addresses, strict=True):
            process.await_ready(partial(is_listening, *address))
        self.variables = {
            "EVERCRAWL_KAFKA": ",".join(f"{host}:{port}" for host, port in kafka),
            "EVERCRAWL_CASSANDRA": ",".join(f"{host}:{native}" for host in hosts),
            "EVERCRAWL_REDIS": f"redis://{redis}:{bloom}",
            "EVERCRAWL_CONFIG_REDIS": f"redis://{redis}:{config}",
        }

    def _ports(self) -> list[int]:
        """Kafka and Cassandra store their peers' addresses, so a folder keeps the ports that it first got."""
        file, count = self._folder / "ports.json", 4 + 2 * self._nodes
        if not file.exists():
            file.write_text(json.dumps(free_ports(count)))
        ports: list[int] = json.loads(file.read_text())
        if len(ports) != count:
            raise FatalError(f"{self._folder} holds a cluster with another number of nodes. Use another folder.")
        for port in ports:
            if is_listening("127.0.0.1", port):
                raise FatalError(f"Port {port} is in use. Is the cluster in {self._folder} running already?")
        return ports

    def kafka_settings(self, node: int, brokers: list[int], controllers: list[int]) -> dict[str, Any]:
        hosts = [self.host_of("kafka", one) for one in range(self._nodes)]
        return {
            "process.roles": "broker,controller",
            "node.id": node,
            "controller.quorum.voters": ",".join(f"{n}@{hosts[n]}:{port}" for n, port in enumerate(controllers)),
            "listeners": f"PLAINTEXT://{hosts[node]}:{brokers[node]},CONTROLLER://{hosts[node]}:{controllers[node]}",
            "controller.listener.names": "CONTROLLER",
            "log.dirs": f"kafka-{node + 1}",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 3,
            "offsets.topic.replication.factor": self._nodes,
            "transaction.state.log.num.partitions": 3,
            "transaction.state.log.replication.factor": self._nodes,
            "transaction.state.log.min.isr": min(self._nodes, 2),
            "num.network.threads": 1,
            "num.io.threads": 2,
        } | FAILOVER_SETTINGS

    def _start_kafka(self, node: int, brokers: list[int], controllers: list[int]) -> Process:
        name, settings = f"kafka-{node + 1}", self.kafka_settings(node, brokers, controllers)
        file = self._folder / f"{name}.properties"
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        if not (self._folder / name / "meta.properties").exists():
            command = [*self.kafka_command("kafka.tools.StorageTool"), "format", "-c", str(file)]
            result = subprocess.run(
                [*command, "-t", "ZXZlcmNyYXdsLWxvY2FsIQ"], cwd=self._folder, capture_output=True, text=True
            )
            if result.returncode:
                raise FatalError(f"Could not format {name}:\n{(result.stdout + result.stderr)[-2000:]}")
        make_private(self._folder / name)  # the seeds topic holds secrets
        return self.launch(name, [*self.kafka_command("kafka.Kafka"), file])

    def cassandra_settings(self, node: int, hosts: list[str], native: int, gossip: int) -> dict[str, Any]:
        seeds = ",".join(f"{host}:{gossip}" for host in hosts)
        return {
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "commitlog_sync": "periodic",  # as in the official image, for DURABLE_WRITES to override
            "commitlog_sync_period": "10000ms",
            "seed_provider": [
                {"class_name": "org.apache.cassandra.locator.SimpleSeedProvider", "parameters": [{"seeds": seeds}]}
            ],
            # Nodes may start side by side if each is a seed with a token of its own.
            "num_tokens": 1,
            "initial_token": str(-(2**63) + 1 + node * (2**64 // len(hosts))),
            "listen_address": hosts[node],
            "rpc_address": hosts[node],
            "storage_port": gossip,
            "native_transport_port": native,
        }

    def _start_cassandra(self, node: int, hosts: list[str], native: int, gossip: int) -> Process:
        name, settings = f"cassandra-{node + 1}", self.cassandra_settings(node, hosts, native, gossip)
        file, logback = self._folder / f"{name}.yaml", self._folder / "logback.xml"
        file.write_text(json.dumps(settings, indent=1))
        logback.write_text(CASSANDRA_LOGBACK)
        jars = self._programs.cassandra_jars
        command = [
            *self._java,
            *(f"-Xmx{self.cassandra_heap}", "-Xms512m", "-XX:MetaspaceSize=128m"),
            f"-javaagent:{next(jars.glob('jamm-*.jar'))}",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in CASSANDRA_OPENS),
            *DURABLE_WRITES,
            f"-Dcassandra.config={file.as_uri()}",
            f"-Dcassandra.storagedir={self._folder / name}",
            f"-Dlogback.configurationFile={logback}",
            "-Dcassandra-foreground=yes",
            "-Dcassandra.skip_wait_for_gossip_to_settle=0",
            "-Dcassandra.ring_delay_ms=1000",
            # By default this follows the ring delay, and a peer that takes a second to join would be cast out.
            "-Dcassandra.gossip_quarantine_delay_ms=60000",
            "-Dcassandra.approximate_time_precision_ms=20",  # at 2, an idle node keeps a laptop's core awake
            "-Dcassandra.memtable_row_overhead_computation_step=1000",  # a quarter of the start, at its default
            "-Dcassandra.superuser_setup_delay_ms=0",
            "-Dcassandra.schema_pull_interval_ms=2000",
            *("-cp", f"{jars}/*", "org.apache.cassandra.service.CassandraDaemon"),
        ]
        # After each request its workers poll in naps of 10 µs, which is half the CPU of a lightly loaded node.
        return self.launch(name, command, timer_slack=0.001)

    def redis_listener(self, port: int) -> list[str]:
        return ["--port", str(port)]

    def _start_redis(self, name: str, port: int, *options: str) -> Process:
        command = [str(self._programs.redis), "--bind", self.host_of("redis"), *self.redis_listener(port), "--save", ""]
        return self.launch(name, [*command, *options])
