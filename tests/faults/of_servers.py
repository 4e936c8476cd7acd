"""Faults of Kafka, Cassandra and Redis. Each breaks something, mends it, and says in its event what it may cost."""

import signal
import time
from contextlib import suppress
from functools import partial

import redis

from evercrawl.local_cluster.process import is_listening
from faults.blows import (
    A_CLEAN_STOP,
    A_REPLICAS_DEATH,
    A_SERVERS_DEATH,
    SERVER_DOWN,
    Bounds,
    freeze,
    kill,
    next_of,
    stop,
)

SHORTEST_START = 3


def restart(rig, *processes):
    for process in processes:
        process.start()
    for process in processes:
        name = "EVERCRAWL_KAFKA" if process in rig.servers.kafka else "EVERCRAWL_CASSANDRA"
        host, port = rig.servers.variables[name].split(",")[int(process.name[-1]) - 1].split(":")
        process.await_ready(partial(is_listening, host, int(port)))
    time.sleep(5)  # to rejoin its replicas, before the next one is hit


def hit_kafka(event):
    """A group may lose its coordinator for longer than a session."""
    event.bounds, event.disturbs_fetchers, event.may_evict_any = A_SERVERS_DEATH, True, True


def kill_broker(rig, event, dice):
    hit_kafka(event)
    kill(broker := next_of(rig, event, rig.servers.kafka))
    rig.probe(event)
    time.sleep(SERVER_DOWN - SHORTEST_START)
    restart(rig, broker)


def freeze_broker(rig, event, dice):
    hit_kafka(event)
    rig.probe(event)
    freeze(next_of(rig, event, rig.servers.kafka), seconds=SERVER_DOWN)
    time.sleep(5)


def restart_brokers(rig, event, dice):
    event.disturbs_fetchers = event.may_evict_any = True
    kill(*rig.servers.kafka)
    restart(rig, *rig.servers.kafka)


def break_cassandra_node(rig, event, dice, *, is_frozen):
    node = next_of(rig, event, rig.servers.cassandra)
    event.bounds = A_REPLICAS_DEATH
    node.send(signal.SIGSTOP) if is_frozen else kill(node)
    rig.probe(event)
    time.sleep(12 if is_frozen else 2)  # and a killed one takes longer than that to start
    node.send(signal.SIGCONT) if is_frozen else restart(rig, node)


def cassandra_down(rig, event, dice):
    event.bounds = Bounds(A_REPLICAS_DEATH.fetching, None)
    kill(*rig.servers.cassandra)
    rig.beside(partial(rig.post_a_seed, event))
    restart(rig, *rig.servers.cassandra)


def a_redis(rig, event, dice):
    event.bounds = A_CLEAN_STOP
    return next_of(rig, event, rig.servers.redis)


def redis_client(rig, server):
    return redis.Redis.from_url(rig.servers.variables[f"EVERCRAWL_{server.name.upper().replace('-', '_')}"])


def revive(rig, server):
    def answers():
        with suppress(redis.RedisError):
            return redis_client(rig, server).ping()

    server.start()
    server.await_ready(answers)


def kill_redis(rig, event, dice):
    kill(server := a_redis(rig, event, dice))
    rig.probe(event)
    time.sleep(4)
    revive(rig, server)


def freeze_redis(rig, event, dice):
    rig.probe(event)
    freeze(a_redis(rig, event, dice), seconds=6)


def empty_redis(rig, event, dice):
    redis_client(rig, a_redis(rig, event, dice)).flushall()
    time.sleep(3)


def start_without_redis(rig, event, dice):
    kill(server := a_redis(rig, event, dice))
    service = "url-filter" if server.name == "redis" else dice.choice(["fetcher", "scheduler"])
    old = rig.replicas(service)[0]
    rig.start(service)
    stop(event, old)
    time.sleep(3)
    revive(rig, server)
