"""Faults of the network and of disks. They need the rig's own namespaces."""

import time

from faults.blows import A_REPLICAS_DEATH, REPLICA_DOWN, SERVER_DOWN, kill, next_of, stop
from faults.disks import filled, own_disk
from faults.network import BROKERS, SPARE
from faults.of_replicas import next_service
from faults.of_servers import hit_kafka, restart
from support.command import eventually

BACK_AT_WORK = {"scheduler": "partition taken over"}


def both_ways(host, others):
    return [pair for other in others for pair in ((host, other), (other, host))]


def cut_off_a_replica(rig, event, directions):
    """One of the two replicas moves to the spare host first."""
    event.bounds, event.disturbs_fetchers = A_REPLICAS_DEATH, event.target == "fetcher"
    (replica,) = event.victims = rig.start(event.target, host=SPARE)
    stop(event, rig.replicas(event.target)[0])
    time.sleep(3)
    with rig.network.cutting(*directions):
        rig.probe(event)
        time.sleep(REPLICA_DOWN)
        seen = len(replica.log.read_text())
    try:
        eventually(lambda: BACK_AT_WORK.get(event.target, "partitions assigned") in replica.log.read_text()[seen:], 60)
    except AssertionError:
        event.problems.append(f"{replica.name} did not come back")
    rig.start(event.target)
    stop(event, replica)


def cut_off_from_kafka(rig, event, dice):
    next_service(rig, event, ("fetcher", "scheduler", "fetcher", "writer"))
    cut_off_a_replica(rig, event, both_ways(SPARE, BROKERS))


def deafen_to_kafka(rig, event, dice):
    """What it sends still arrives, until TCP gives up."""
    next_service(rig, event, ("scheduler", "fetcher", "writer"))
    cut_off_a_replica(rig, event, [(broker, SPARE) for broker in BROKERS])


def cut_off_from_cassandra(rig, event, dice):
    event.target = "writer"
    nodes = [one.partition(":")[0] for one in rig.servers.variables["EVERCRAWL_CASSANDRA"].split(",")]
    cut_off_a_replica(rig, event, [(SPARE, node) for node in nodes])


def cut_off_a_broker(rig, event, dice, *, is_one_way):
    """Clients still reach it, and it still takes itself for a leader."""
    hit_kafka(event)
    broker = next_of(rig, event, rig.servers.kafka).name
    directions = both_ways(broker, [one for one in BROKERS if one != broker])
    with rig.network.cutting(*(directions[dice.randrange(2) :: 2] if is_one_way else directions)):
        rig.probe(event)
        time.sleep(SERVER_DOWN)
    time.sleep(8)  # to rejoin its replicas, before the next one is hit


def fill_a_schedulers_disk(rig, event, dice):
    """A third scheduler has a disk of its own. It must say why it ends, and work again once there is room."""
    event.target, event.bounds = "scheduler", A_REPLICAS_DEATH
    with own_disk(rig.cluster.folder / "small-disk") as disk:
        (replica,) = rig.start("scheduler", EVERCRAWL_STATE_DIR=str(disk))
        with filled(disk):
            status, said = replica.wait(120), replica.log.read_text()
            if status != 1 or "disk is full" not in said or "Traceback" in said:
                event.problems.append(f"{replica.name} ended with status {status}: {said[-300:]}")
        rig.pods.restart(replica)
        time.sleep(3)
        stop(event, replica)


def fill_a_brokers_disk(rig, event, dice):
    hit_kafka(event)
    event.target = (broker := rig.servers.kafka[-1]).name
    with filled(rig.cluster.folder / broker.name):
        rig.probe(event)
        time.sleep(SERVER_DOWN)
        kill(broker)  # it has usually shut itself down
    restart(rig, broker)
