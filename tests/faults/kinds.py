"""Each kind of fault. It breaks something, mends it, and says in its event what it may cost."""

import random
import shutil
import signal
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import redis

from evercrawl.local_cluster.process import is_listening
from evercrawl_core.contracts.codec import MARKER, current_schema
from faults.rig import FOLLOWERS, SERVICES
from faults.shops import RATE
from support.command import eventually
from support.replica_metrics import metric

AFTER_A_DEATH, AFTER_A_CLEAN_STOP = 30, 5
PAST_THE_SESSION = 20
BROKER_DOWN, SHORTEST_START = 32, 2
POISONED = ("seeds", "frontier", "requests", "responses", "links", "pages", "products", "status")
POISONED += ("offers", "catalog", "matches", "notify-rules")
WORK_DONE = {"matcher": "evercrawl_matched_offers_total", "notifier": "evercrawl_notifications_total"}


def kill(*processes):
    for process in processes:
        process.send(signal.SIGKILL)
    for process in processes:
        process.wait(10)


def stop(event, *processes):
    for process in processes:
        process.send(signal.SIGTERM)
    for process in processes:
        if status := process.wait(30):
            event.problems.append(f"{process.name} stopped with status {status}")


def freeze(*processes, seconds):
    for process in processes:
        process.send(signal.SIGSTOP)
    time.sleep(seconds)
    woke_at = time.time()
    for process in processes:
        process.send(signal.SIGCONT)
    return woke_at


def a_replica(rig, event, dice, service=None):
    # Schedulers and fetchers hold the state, so they are hit most.
    event.target = service or dice.choice([*(one for one in SERVICES if one not in FOLLOWERS), "scheduler", "fetcher"])
    event.longest_stall, event.disturbs_fetchers = AFTER_A_DEATH, event.target == "fetcher"
    return dice.choice(rig.replicas(event.target))


def busiest_followers(rig):
    """A matcher and a notifier. No crawl waits for them, so they are hit together with another replica."""
    return [max(rig.replicas(one), key=partial(metric, name=WORK_DONE[one])) for one in FOLLOWERS]


def kill_replica(rig, event, dice, service=None):
    kill(a_replica(rig, event, dice, service), *busiest_followers(rig))
    rig.probe(event)
    time.sleep(dice.choice([0, 5, PAST_THE_SESSION]))
    rig.cluster.services.start(event.target, *FOLLOWERS)


def freeze_replica(rig, event, dice):
    replica = a_replica(rig, event, dice)
    rig.probe(event)
    woke_at = freeze(replica, *busiest_followers(rig), seconds=PAST_THE_SESSION + dice.random() * 5)
    event.woke_at = woke_at if event.target == "fetcher" else None


def lose_disk(rig, event, dice):
    replica = a_replica(rig, event, dice, "scheduler")
    (folder,) = {
        link.resolve().parent for link in Path(f"/proc/{replica.pid}/fd").iterdir() if link.resolve().name == "lock"
    }
    kill(replica)
    shutil.rmtree(folder)
    rig.probe(event)
    rig.cluster.services.start("scheduler")


def cut_off(rig, event, dice):
    """A third replica reaches Kafka through the relay, and the shops directly."""
    event.target = dice.choice(["fetcher", "fetcher", "scheduler"])
    event.longest_stall, event.disturbs_fetchers = AFTER_A_DEATH, event.target == "fetcher"
    (replica,) = rig.cluster.services.start(event.target, EVERCRAWL_KAFKA=rig.relayed_kafka)
    time.sleep(6)
    rig.relay.is_whole.clear()
    rig.probe(event)
    time.sleep(PAST_THE_SESSION + 2)
    seen = len(replica.log.read_text())
    rig.relay.is_whole.set()
    try:
        eventually(lambda: "partitions assigned" in replica.log.read_text()[seen:], 60)
    except AssertionError:
        event.problems.append(f"{replica.name} did not rejoin its group")
    time.sleep(3)
    stop(event, replica)


def service_down(rig, event, dice):
    event.target = dice.choice(SERVICES)
    event.disturbs_fetchers = event.target == "fetcher"
    kill(*(replicas := rig.replicas(event.target)))
    time.sleep(dice.uniform(3, 15))
    rig.cluster.services.start(*[event.target] * len(replicas))


def scale(rig, event, dice):
    event.target, event.longest_stall = dice.choice([*SERVICES, "scheduler", "fetcher"]), AFTER_A_CLEAN_STOP
    stop(event, rig.replicas(event.target)[0])
    time.sleep(3)
    added = rig.cluster.services.start(event.target, event.target)
    time.sleep(5)
    stop(event, *added)
    time.sleep(3)
    rig.cluster.services.start(event.target)


def rolling_restart(rig, event, dice):
    event.longest_stall = AFTER_A_CLEAN_STOP
    services = dice.sample(SERVICES, len(SERVICES))
    for group in (services[:5], services[5:]):  # Deployments roll side by side
        for old in zip(*map(rig.replicas, group), strict=False):
            rig.cluster.services.start(*group)
            stop(event, *old)


def next_of(rig, event, processes):
    """Each in turn, so that every coordinator is hit."""
    process = processes[sum(one.kind == event.kind for one in (*rig.events, *rig.companions)) % len(processes)]
    event.target = process.name
    return process


def restart(rig, *processes):
    for process in processes:
        process.start()
    for process in processes:
        name = "EVERCRAWL_KAFKA" if process in rig.servers.kafka else "EVERCRAWL_CASSANDRA"
        host, port = rig.servers.variables[name].split(",")[int(process.name[-1]) - 1].split(":")
        process.await_ready(partial(is_listening, host, int(port)))
    time.sleep(5)  # to rejoin its replicas, before the next one is hit


def break_broker(rig, event, dice, *, is_frozen):
    broker = next_of(rig, event, rig.servers.kafka)
    event.longest_stall, event.disturbs_fetchers = AFTER_A_DEATH, True
    broker.send(signal.SIGSTOP) if is_frozen else kill(broker)
    rig.probe(event)
    time.sleep(BROKER_DOWN if is_frozen else BROKER_DOWN - SHORTEST_START)
    (broker.send(signal.SIGCONT), time.sleep(5)) if is_frozen else restart(rig, broker)


def restart_brokers(rig, event, dice):
    event.disturbs_fetchers = True
    kill(*rig.servers.kafka)
    restart(rig, *rig.servers.kafka)


def break_cassandra_node(rig, event, dice, *, is_frozen):
    node = next_of(rig, event, rig.servers.cassandra)
    event.longest_stall = AFTER_A_DEATH
    node.send(signal.SIGSTOP) if is_frozen else kill(node)
    rig.probe(event)
    time.sleep(12 if is_frozen else 2)  # and a killed one takes longer than that to start
    node.send(signal.SIGCONT) if is_frozen else restart(rig, node)


def cassandra_down(rig, event, dice):
    event.longest_stall, event.stalls_storing = AFTER_A_DEATH, True
    kill(*rig.servers.cassandra)
    rig.beside(partial(rig.post_a_seed, event))
    restart(rig, *rig.servers.cassandra)


def a_redis(rig, event, dice):
    event.longest_stall = AFTER_A_CLEAN_STOP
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
    time.sleep(6)
    revive(rig, server)


def freeze_redis(rig, event, dice):
    rig.probe(event)
    freeze(a_redis(rig, event, dice), seconds=8)


def empty_redis(rig, event, dice):
    redis_client(rig, a_redis(rig, event, dice)).flushall()
    time.sleep(3)


def start_without_redis(rig, event, dice):
    kill(server := a_redis(rig, event, dice))
    service = "url-filter" if server.name == "redis" else dice.choice(["fetcher", "scheduler"])
    old = rig.replicas(service)[0]
    rig.cluster.services.start(service)
    stop(event, old)
    time.sleep(3)
    revive(rig, server)


def poison(rig, event, dice):
    event.longest_stall = AFTER_A_CLEAN_STOP
    for topic in POISONED:
        values = (dice.randbytes(40), None, MARKER + current_schema("Page").fingerprint + dice.randbytes(9))
        rig.cluster.produce(topic, *values, key=dice.choice(rig.steady).site)
    time.sleep(3)


def kill_parser(rig, event, dice):
    """The checker then finds its product, though its run could not be complete."""
    event.longest_stall = AFTER_A_DEATH
    rig.switch.touch()
    rig.extra.append(shop := rig.new_shop(2, marked=0))
    rig.cluster.send_seeds({"url": shop.url, "rate": RATE, "sitemaps": False})

    def its_letters():
        return [row["id"] for row in rig.cluster.rows("dlq", "list", "--json") if row["site"] == shop.site]

    letters = eventually(its_letters, pause=2)
    rig.switch.unlink()
    rig.cluster("dlq", "replay", *letters)


def bad_release(rig, event, dice):
    stop(event, *(good := rig.replicas("product-extractor")))
    time.sleep(3)
    before = len(rig.cluster.read("dead-letters"))
    bad = rig.cluster.services.spawn("product-extractor", SABOTAGE="bad-release")
    if (status := bad.wait(60)) != 1:
        event.problems.append(f"the bad release ended with status {status}")
    if set_aside := len(rig.cluster.read("dead-letters")) - before:
        event.problems.append(f"the bad release set {set_aside} pages aside")
    rig.cluster.services.start(*["product-extractor"] * len(good))


KINDS = {
    "kill a replica": kill_replica,
    "kill a broker": partial(break_broker, is_frozen=False),
    "freeze a replica": freeze_replica,
    "kill a Cassandra node": partial(break_cassandra_node, is_frozen=False),
    "scale 1, 3, 1": scale,
    "poison every topic": poison,
    "kill a Redis": kill_redis,
    "lose a scheduler's disk": lose_disk,
    "cut a replica off from Kafka": cut_off,
    "freeze a broker": partial(break_broker, is_frozen=True),
    "kill a parser": kill_parser,
    "freeze a Cassandra node": partial(break_cassandra_node, is_frozen=True),
    "empty a Redis": empty_redis,
    "kill a whole service": service_down,
    "freeze a Redis": freeze_redis,
    "start without a Redis": start_without_redis,
    "deploy a bad release": bad_release,
    "restart all brokers": restart_brokers,
    "kill all of Cassandra": cassandra_down,
    "rolling restart": rolling_restart,
}
MAIN_KINDS = 10
# Faults seldom come alone. Two of these strike during each of the long ones.
COMPANIONS = ("kill a Redis", "freeze a Redis", "empty a Redis", "poison every topic")
_ALONE = (*COMPANIONS, "start without a Redis", "kill a parser", "deploy a bad release", "restart all brokers")


def schedule(seed, names):
    """Endless: a kind, its companions, and their dice. Each round has every kind once, the main ones first."""
    dice = random.Random(seed)
    while True:
        for part in (names[:MAIN_KINDS], names[MAIN_KINDS:]):
            for name in dice.sample(part, len(part)):
                yield name, dice.sample(COMPANIONS, 0 if name in _ALONE else 2), random.Random(dice.random())
