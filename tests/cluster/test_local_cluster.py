"""`evercrawl cluster`."""

import shlex
import signal
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka.admin import AdminClient, ConfigResource

from evercrawl.local_cluster.servers import SHORT_LIVED_JVM
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra_session import connect
from support.command import Command, eventually, prices
from support.shared_servers import UNFLUSHED_SCHEMA, WITHOUT_JMX


@contextmanager
def local_cluster(machine, *options, java=()):
    """Gives the command as a user has it after setting the printed variables."""
    user = Command(machine.folder, {"JAVA_TOOL_OPTIONS": " ".join([*SHORT_LIVED_JVM, WITHOUT_JMX, *java])})
    process, variables = user.start("cluster", *options), {}
    try:
        while "EVERCRAWL_ALLOW_NETWORKS" not in variables:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            variables.update([shlex.split(line)[1].split("=", 1)])
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        assert len(children) >= 12
        yield Command(machine.folder, variables)
    finally:
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=90)[1]
    assert (process.returncode, said.splitlines()[-1]) == (0, "The cluster has stopped.")
    assert [pid for pid in children if Path("/proc", pid).exists()] == []


def crawl(user, shop):
    user("seeds", "add", shop.url, "--rate", 50)
    eventually(lambda: [run["state"] for run in user.runs(shop)] == ["complete"], pause=1)
    assert prices(user.export(shop)) == shop.prices


def test_it_runs_until_ctrl_c_and_has_its_data_at_the_next_start(own_stack, machine, new_shop):
    first, second = new_shop().stock(10), new_shop().stock(10)
    with local_cluster(machine) as user:
        crawl(user, first)
        replicas = {row["service"]: row["replicas"] for row in user.rows("status", "--json")[0]["inputs"]}
        assert replicas["matcher"] == replicas["notifier"] == 1
        assert "running already" in machine("cluster", status=1).stderr
    with local_cluster(machine) as user:
        crawl(user, second)
        assert prices(user.export()) == first.prices | second.prices
    assert not first.fetched_twice


def test_three_nodes_hold_everything_three_times(own_stack, machine, new_shop):
    with local_cluster(machine, "--nodes", 3, java=UNFLUSHED_SCHEMA) as user:
        crawl(user, new_shop().stock(10))

        admin = AdminClient({"bootstrap.servers": user.variables["EVERCRAWL_KAFKA"]})
        topics = admin.list_topics(timeout=30).topics.values()
        assert {len(partition.replicas) for topic in topics for partition in topic.partitions.values()} == {3}
        seeds = ConfigResource("topic", "evercrawl.seeds")
        assert admin.describe_configs([seeds])[seeds].result()["min.insync.replicas"].value == "2"
        del admin
        session = connect(Settings(cassandra=user.variables["EVERCRAWL_CASSANDRA"]), 30)
        session.cluster.refresh_keyspace_metadata("evercrawl")
        assert "'datacenter1': '3'" in session.cluster.metadata.keyspaces["evercrawl"].as_cql_query()
        session.cluster.shutdown()
