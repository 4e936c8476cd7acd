"""Times how long a real broker's group takes to move a partition, for each way of being a member.

Two bare consumers share two partitions. One is killed, and in some rows started again at once.
Usage: python bench/failover.py
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer
from confluent_kafka.admin import AdminClient, NewTopic  # type: ignore[attr-defined]

from evercrawl.cli.printing import print_table
from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.runtime.kafka.clients import Kafka

CLASSIC_ONLY = ("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy")
WAYS = {
    "A session of 15 s": {"session.timeout.ms": 15_000},
    "A session of 6 s": {},
    "The same, as a static member (evercrawl's)": {"is_static": True},
    "The `consumer` protocol": {"group.protocol": "consumer"},
    "The same, as a static member": {"group.protocol": "consumer", "is_static": True},
}
spawn = multiprocessing.get_context("spawn")


def member(kafka: Kafka, group: str, name: str, way: dict[str, Any], owners: Any) -> None:
    config = kafka.consumer_config(group) | way
    if config.pop("is_static", False):
        config["group.instance.id"] = name
    if "group.protocol" in way:
        config = {key: value for key, value in config.items() if key not in CLASSIC_ONLY}

    def take(_: Consumer, partitions: list[Any]) -> None:
        for one in partitions:
            owners[one.partition] = multiprocessing.current_process().pid

    while True:  # the newer protocol refuses a static member for as long as its last process has a session
        consumer = Consumer(config)
        consumer.subscribe([kafka.name("topic")], on_assign=take)
        while not ((message := consumer.poll(0.05)) and (error := message.error()) and "Fatal" in error.str()):
            pass
        consumer.close()
        time.sleep(0.5)


def seconds_to_move(kafka: Kafka, group: str, way: dict[str, Any], *, restarts: bool) -> float:
    owners = spawn.Array("i", 2, lock=False)

    def start(name: str) -> Any:
        (process := spawn.Process(target=member, args=(kafka, group, name, way, owners), daemon=True)).start()
        return process

    def wait(is_done: Any) -> None:
        deadline = time.monotonic() + 120
        while not is_done():
            assert time.monotonic() < deadline, f"nothing moved in {group}"
            time.sleep(0.02)

    processes = [start("victim"), start("other")]
    wait(lambda: set(owners) == {one.pid for one in processes})
    time.sleep(1)
    processes[0].kill()
    killed_at = time.monotonic()
    processes += [start("victim")] if restarts else []
    wait(lambda: processes[0].pid not in owners)
    seconds = time.monotonic() - killed_at
    for process in processes:
        process.kill()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Servers(fetch_programs(print), Path(folder), 1) as servers:
        kafka = Kafka(servers.variables["EVERCRAWL_KAFKA"], "failover")
        admin = AdminClient(kafka.client_config())
        admin.create_topics([NewTopic(kafka.name("topic"), 2, 1)])[kafka.name("topic")].result()
        with ThreadPoolExecutor(len(WAYS)) as pool:  # they mostly wait

            def row(number: int, name: str) -> tuple[str, ...]:
                time.sleep(2 * number)
                times = (seconds_to_move(kafka, f"{number}-{one}", WAYS[name], restarts=one) for one in (False, True))
                return name, *(f"{seconds:.1f}" for seconds in times)

            rows = list(pool.map(row, range(len(WAYS)), WAYS))
    headings = ("MEMBERSHIP", "AFTER A DEATH, s", "AFTER A CRASH AND A RESTART, s")
    print_table(headings, rows, right=headings[1:])


if __name__ == "__main__":
    main()
