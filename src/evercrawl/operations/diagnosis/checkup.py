"""Compares an installation's servers, topics, schemas and size limits with what the services need."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]
from redis import RedisError, ResponseError

from evercrawl_core.causes.reasons import UNREADABLE_SECRETS
from evercrawl_core.contracts.codec import bundled_schemas
from evercrawl_core.contracts.packing import MAX_PACKED_BYTES
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.broker_settings import FAILOVER_SETTINGS
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import CONNECT_SECONDS, PublishedSchemas, check_installation, reach
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_core.runtime.redis_servers import RedisName, RedisServer, bloom_key
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_store.cassandra import cassandra_store
from evercrawl_store.cassandra_session import DRIVER_ERRORS, connect, keyspace_of, nodes_down
from evercrawl_store.store import Store

_UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
Result = Literal["ok", "warning", "failed"]
Findings = Iterator[tuple[Result, str]]


@dataclass(frozen=True)
class Check:
    name: str
    result: Result
    detail: str


def check_up(settings: Settings) -> Iterator[Check]:
    parts: dict[str, Callable[[], Findings]] = {
        "kafka": partial(_kafka, Kafka.of(settings)),
        "cassandra": partial(_cassandra, settings),
        "redis": partial(_redis, settings, "redis"),
        "config-redis": partial(_redis, settings, "config_redis"),
        "secrets": partial(_secrets, settings),
    }
    checks = [check for name, findings in parts.items() for check in _checks(name, findings)]
    yield from checks
    if not any(one.result == "failed" and one.name in ("kafka", "cassandra") for one in checks):
        yield from _checks("services", partial(_matcher_and_notifier, settings))


def _checks(name: str, findings: Callable[[], Findings]) -> Iterator[Check]:
    try:
        yield from (Check(name, *finding) for finding in findings())
    except (FatalError, UnavailableError, KafkaException, *DRIVER_ERRORS) as error:
        yield Check(name, "failed", str(error))


def _kafka(kafka: Kafka) -> Findings:
    metadata = reach(kafka, CONNECT_SECONDS)
    yield "ok", f"brokers that answer: {len(metadata.brokers)}"
    yield "ok", f"all topics exist, with {check_installation(kafka)} partitions"
    partitions = [one for topic in Topic for one in metadata.topics[kafka.name(topic)].partitions.values()]
    copies = min(len(one.replicas) for one in partitions)
    yield _copies(copies)
    if lacking := sum(len(one.isrs) < len(one.replicas) for one in partitions):
        yield "warning", f"{lacking} partitions have a copy that is not in sync"
    admin, resources = AdminClient(kafka.client_config()), [ConfigResource("topic", kafka.name(one)) for one in Topic]
    answers = admin.describe_configs(resources, request_timeout=CONNECT_SECONDS)
    configs = {
        topic: {name: one.value for name, one in answers[resource].result().items()}
        for topic, resource in zip(Topic, resources, strict=True)
    }
    problems = [problem for topic, found in configs.items() for problem in _topic_problems(topic, found, copies)]
    problems += _bases_problems(configs)
    yield from problems or [("ok", "the topics' size limits, retention and compaction are as they must be")]
    if len(metadata.brokers) > 1:
        yield from failover_problems(admin, min(metadata.brokers))
    published = {schema.fingerprint for schema in PublishedSchemas(kafka)()}
    if missing := sorted({schema.name for schema in bundled_schemas() if schema.fingerprint not in published}):
        yield "failed", f"this release's schemas are not published, such as {missing[0]}. Run `evercrawl init`."
    else:
        yield "ok", "this release's schemas are published"


def failover_problems(admin: AdminClient, broker_id: int) -> Findings:
    broker = ConfigResource("broker", str(broker_id))
    with suppress(KafkaException):  # a login need not be allowed to read these
        found = admin.describe_configs([broker], request_timeout=CONNECT_SECONDS)[broker].result()
        for name, most in FAILOVER_SETTINGS.items():
            if name in found and int(found[name].value or 0) > most:
                yield "warning", f"the brokers have {name}={found[name].value}; with {most}, losing one costs less time"


def _topic_problems(topic: Topic, found: dict[str, Any], copies: int) -> Findings:
    wanted = {"cleanup.policy": "delete"} | spec_of(topic).config
    if int(found["max.message.bytes"]) < int(wanted["max.message.bytes"]):
        yield (
            "failed",
            f"{topic} has max.message.bytes={found['max.message.bytes']}, and needs {wanted['max.message.bytes']}",
        )
    if found["cleanup.policy"] != wanted["cleanup.policy"]:
        yield "failed", f"{topic} has cleanup.policy={found['cleanup.policy']}, and needs {wanted['cleanup.policy']}"
    if int(found["min.insync.replicas"]) != min(copies, 2):
        yield "warning", f"{topic} has min.insync.replicas={found['min.insync.replicas']}, not {min(copies, 2)}"
    for name in ("retention.ms", "delete.retention.ms"):
        if 0 <= int(found[name]) < int(wanted.get(name, 0)):
            yield "warning", f"{topic} has {name}={found[name]}, and services and alerts count on {wanted[name]}"


def _bases_problems(configs: dict[Topic, dict[str, Any]]) -> Findings:
    kept = {topic: int(found["retention.ms"]) for topic, found in configs.items()}
    bases, responses, pages = (
        kept[one] if kept[one] >= 0 else math.inf for one in (Topic.BASES, Topic.RESPONSES, Topic.PAGES)
    )
    if bases <= responses + pages and bases != math.inf:
        yield (
            "warning",
            "bases needs a longer retention.ms than responses and pages together, or their oldest pages cannot be read",
        )


def _cassandra(settings: Settings) -> Findings:
    session = connect(settings, 2)
    try:
        nodes, down = len(session.cluster.metadata.all_hosts()), nodes_down(session)
        yield "warning" if down else "ok", f"nodes that answer: {nodes - down} of {nodes}"
        with closing(cassandra_store(settings)) as store:
            yield "ok", "all tables exist"
            yield from _unreadable_secrets(store)
        query = "SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = %s"
        (replication,) = session.execute(query, [keyspace_of(settings).strip('"')]).one()
        yield _copies(max(int(value) for value in replication.values() if value.isdigit()))
        found = dict(session.execute("SELECT name, value FROM system_views.settings").all())
        if found.get("commitlog_sync") == "periodic":
            yield "warning", "commitlog_sync is periodic: nodes that die together lose their last writes. Set batch"
        if size := re.fullmatch(r"(\d+)(\w?i?B)", found.get("max_mutation_size") or ""):
            is_enough = int(size[1]) * _UNITS[size[2]] > MAX_PACKED_BYTES
            yield "ok" if is_enough else "failed", f"max_mutation_size is {size[0]}, and a page takes up to 8 MiB"
    finally:
        session.cluster.shutdown()


def _unreadable_secrets(store: Store) -> Findings:
    """Only the fetchers know whether they have the right key."""
    for (site, seed_id), last in store.runs.last_by_seed().items():
        reason = (last["run"] or {}).get("reason") or ""
        if UNREADABLE_SECRETS in reason and any(seed["site"] == site for seed in store.seeds.valid([seed_id])):
            yield "failed", f"the last run of {seed_id} could not read its secrets: {reason}"
            return


def _matcher_and_notifier(settings: Settings) -> Findings:
    """A crawl goes on without them, so nothing else would show that they are missing."""
    with closing(LagMeter(Kafka.of(settings))) as meter:
        replicas = {lag.service: lag.replicas for lag in meter.measure()}
    with closing(cassandra_store(settings)) as store:
        rules, has_catalog = list(store.notify_rules.listed()), not store.catalog.is_empty()
    for service, work, has_work in (
        (ServiceName.MATCHER, "a catalogue", has_catalog),
        (ServiceName.NOTIFIER, "a notification rule", bool(rules)),
    ):
        if replicas.get(service):
            yield "ok", f"replicas of the {service}: {replicas[service]}"
        elif has_work:
            yield "failed", f"there is {work}, and no {service}. Start one with `evercrawl run {service}`"
        elif service in replicas:
            yield "warning", f"the {service} has no replicas"
        else:
            yield "ok", f"no {service} runs, and only {work} would need one"
    if failing := [rule["name"] for rule in rules if any(one["last_error"] for one in rule["destinations"])]:
        yield "warning", f"a destination of the rule {failing[0]} is failing. `evercrawl notify list` says why"


def _secrets(settings: Settings) -> Findings:
    if not settings.key_file.exists():
        who = "schedulers, fetchers, renderers and notifiers"
        yield "warning", f"{settings.key_file} is not here. Only {who} need the key"
        return
    Keyring(settings.key_file).encrypt(b"doctor", "doctor")
    yield "ok", f"{settings.key_file} holds a key"


def _copies(count: int) -> tuple[Result, str]:
    return (
        ("ok", f"{count} copies of everything")
        if count >= 3
        else ("warning", f"replication is {count}: the loss of a node stops it")
    )


def _redis(settings: Settings, name: RedisName) -> Findings:
    if (server := RedisServer.of(settings, name)) is None:
        yield "warning", f"EVERCRAWL_{name.upper()} is not set; the crawl works without it"
        return
    try:
        with server.client() as client:
            client.ping()
            yield "ok", "it answers"
            if name == "redis":
                client.execute_command("BF.EXISTS", bloom_key(settings.namespace, "doctor"), "")
                yield "ok", "it has the Bloom module"
    except RedisError as error:
        lacks_bloom = isinstance(error, ResponseError) and "unknown command" in str(error)
        yield "failed", "it lacks the Bloom module" if lacks_bloom else server.in_words(error)
