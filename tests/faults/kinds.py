"""The kinds of fault, and the order in which they strike."""

import random
import time
from functools import partial

from faults import of_machines, of_replicas, of_servers

IN_NAMESPACES = {
    "cut a replica off from Kafka": of_machines.cut_off_from_kafka,
    "cut Kafka's answers to a replica": of_machines.deafen_to_kafka,
    "cut a writer off from Cassandra": of_machines.cut_off_from_cassandra,
    "cut a broker off from its peers": partial(of_machines.cut_off_a_broker, is_one_way=False),
    "cut a broker off one way": partial(of_machines.cut_off_a_broker, is_one_way=True),
    "fill a scheduler's disk": of_machines.fill_a_schedulers_disk,
    "fill a broker's disk": of_machines.fill_a_brokers_disk,
}
KINDS = {
    "no fault": lambda *_: time.sleep(15),
    "kill a replica": of_replicas.kill_replica,
    "crash and restart a replica": of_replicas.crash_and_restart,
    "freeze a replica": of_replicas.freeze_replica,
    "lose a scheduler's disk": of_replicas.lose_disk,
    "scale 1, 3, 1": of_replicas.scale,
    "rolling restart": of_replicas.rolling_restart,
    "skew a replica's clock": of_replicas.skew_a_clock,
    "hog the cores": of_replicas.hog_the_cores,
    "kill a parser": of_replicas.kill_parser,
    "kill a whole service": of_replicas.service_down,
    "deploy a bad release": of_replicas.bad_release,
    "kill a broker": of_servers.kill_broker,
    "freeze a broker": of_servers.freeze_broker,
    "restart all brokers": of_servers.restart_brokers,
    "kill a Cassandra node": partial(of_servers.break_cassandra_node, is_frozen=False),
    "freeze a Cassandra node": partial(of_servers.break_cassandra_node, is_frozen=True),
    "kill all of Cassandra": of_servers.cassandra_down,
    "start without a Redis": of_servers.start_without_redis,
    **IN_NAMESPACES,
}
MAIN_KINDS = (
    *("kill a replica", "freeze a broker", "kill a Cassandra node", "lose a scheduler's disk"),
    *("cut a replica off from Kafka", "cut a writer off from Cassandra"),
)
# Faults seldom come alone. Two of these strike during each of the long ones.
COMPANIONS = {
    "kill a Redis": of_servers.kill_redis,
    "freeze a Redis": of_servers.freeze_redis,
    "empty a Redis": of_servers.empty_redis,
    "poison every topic": of_replicas.poison,
}
_ALONE = ("crash and restart a replica", "start without a Redis", "kill a parser", "deploy a bad release")
_ALONE += ("restart all brokers", "no fault")


def schedule(seed, names):
    """Endless: a kind, its companions, and their dice. Each round has every kind once."""
    dice = random.Random(seed)
    while True:
        for name in dice.sample(names, len(names)):
            yield name, dice.sample(list(COMPANIONS), 0 if name in _ALONE else 2), random.Random(dice.random())
