"""What docs/backup.md promises of a cluster: after the loss of Kafka, and from a snapshot of Cassandra."""

import json
import shutil
import subprocess
import time
from contextlib import closing

import pytest

from evercrawl.local_cluster.process import free_ports, stop_all
from evercrawl.local_cluster.servers import SHORT_LIVED_JVM
from evercrawl.operations.seed_restoring import send_restored
from evercrawl_core.contracts.records.seeds import Seed, SeedPast
from evercrawl_store.cassandra_session import connect
from support.command import eventually
from support.competitors import CATALOG, KETTLE, Competitor, compared
from support.lost_kafka import lose_kafka
from support.modes import Cluster
from support.receivers import HttpReceiver
from support.shared_servers import WITHOUT_JMX, SharedServers

OFF_THE_RING = ("matcher", "notifier")
JMX_PACKAGES = (
    *("java.rmi/sun.rmi.registry", "java.rmi/sun.rmi.server", "java.management.rmi/com.sun.jmx.remote.internal.rmi"),
    *("java.management/com.sun.jmx.remote.security", "java.base/jdk.internal.ref", "java.base/sun.nio.ch"),
)


def told(changes):
    return sorted((change["sku"], change["kind"]) for change in changes)


def test_the_crawl_goes_on_after_the_loss_of_kafka(own_cluster, new_shop):
    """The stored stamps are a day ahead, so they are above any that a new scheduler would give by its clock."""
    cluster, paused, private, slow = own_cluster, new_shop().stock(1), new_shop().stock(1), new_shop().stock(30)
    rival = Competitor(new_shop(), kettle=("Aria steel kettle", "38.00", {"gtin13": KETTLE}), lamp=("Lamp", "9.00", {}))
    shop, login = rival.shop, {"cookies": {"session": "hunter2"}}
    cluster.start_all(partitions=2, plus=OFF_THE_RING)

    def listed(seed_id):
        return cluster.store.seeds.get(seed_id) or {}

    def rejected():
        return {one["id"] for one in cluster.store.seeds.with_rejected() if one["state"] == "rejected"}

    with closing(HttpReceiver()) as hook:
        cluster("catalog", "apply", "-", input=CATALOG)
        cluster("notify", "add", "all", "--to", hook.url, "--kind", "price", "--kind", "delisted", "--undercut")
        cluster.run_seeds((shop, {"max_depth": 1}), (paused, {}), (private, login))
        ahead = SeedPast(version=int((time.time() + 86400) * 1e6))
        send_restored(cluster.kafka, [(Seed(shop.url, id=shop.url), ahead)])
        cluster.run_seeds((shop, {"max_depth": 1}))
        assert all(cell.stamp > ahead.version for _, cell in cluster.store.offers.cells_of_site(shop.site))
        cluster("seeds", "pause", paused.url)
        cluster.send_seeds({"id": "slow", "url": slow.url, "rate": 0.1}, {"id": "bad", "url": "ftp://x"})
        before = compared(cluster, lambda rows: rows["K1"]["offers"])
        eventually(lambda: cluster.peek_runs(slow) and listed(paused.url)["state"] == "paused" and rejected())
        cursor = cluster.changes()[-1]["cursor"]

        lose_kafka(cluster)
        words = cluster("init", "--partitions", 3).stderr
        assert "4 in all" in words and f"{private.url} is paused: its secrets were lost" in words
        assert "Cassandra" not in cluster("init").stderr
        cluster.send_seeds({"action": "remove", "id": "bad"}, {"id": paused.url, "url": "ftp://x"})
        rival.drop("kettle")
        rival.sell("lamp", price="8.00")
        cluster.start_all(partitions=3, plus=OFF_THE_RING)
        eventually(lambda: listed(private.url)["state"] == "paused" and rejected() == {paused.url})
        assert "secrets were lost" in cluster("seeds", "list").stdout
        assert compared(cluster) == before
        eventually(lambda: sorted(run["state"] for run in cluster.peek_runs(slow)) == ["cancelled", "running"])
        cluster("seeds", "remove", "slow")

        cluster("seeds", "apply", "-", input=json.dumps({"url": private.url, "id": private.url, "rate": 200} | login))
        cluster("seeds", "resume", private.url)
        for _ in range(2):
            cluster.run_seeds((shop, {"max_depth": 1}), (private, login))
        news = [one for one in cluster.changes(None, "--after", cursor) if one["site"] != slow.site]
        assert told(news) == [("kettle", "delisted"), ("lamp", "price")]
        eventually(lambda: len(hook.changes()) >= 2)
        assert told(hook.changes()) == told(news)
    assert not paused.fetched_twice
    assert (listed(private.url)["hold"], private.hits[-1].headers["cookie"]) == (None, "session=hunter2")


class WithNodetool(SharedServers):
    def __init__(self, programs, folder):
        super().__init__(programs, folder)
        self._java.remove(WITHOUT_JMX)
        (port,) = free_ports(1, start=27199)
        exports = [f"--add-exports={package}=ALL-UNNAMED" for package in JMX_PACKAGES]
        self._java += [f"-Dcassandra.jmx.local.port={port}", *exports]
        self._nodetool = [*SHORT_LIVED_JVM, *exports, f"-Duser.home={folder}", "-cp", f"{programs.cassandra_jars}/*"]
        self._nodetool += ["org.apache.cassandra.tools.NodeTool", "-h", "127.0.0.1", "-p", str(port)]
        self.data = folder / "cassandra-1/data"

    def nodetool(self, *words):
        """Its first call keeps the loaded classes for the others."""
        classes = self._folder / "nodetool.jsa"
        sharing = f"-XX:{'SharedArchiveFile' if classes.exists() else 'ArchiveClassesAtExit'}={classes}"
        command = [self._programs.java, sharing, *self._nodetool, *words]
        result = subprocess.run(command, cwd=self.data.parent, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def lose_everything(cluster):
    stop_all(cluster.services.processes, 15)
    lose_kafka(cluster)
    shutil.rmtree(cluster.folder / ".evercrawl")
    with (session := connect(cluster.settings, 30)).cluster:
        session.execute(f"DROP KEYSPACE {cluster.keyspace}", timeout=120)


@pytest.mark.slow
def test_a_snapshot_of_cassandra_restores_a_cluster(own_stack, programs, tmp_path, new_shop):
    shop, backup = new_shop().stock(2), tmp_path / "backup"
    with WithNodetool(programs, tmp_path) as servers, closing(Cluster(servers, tmp_path, is_warm=True)) as cluster:
        cluster.start_all(partitions=1).run_seed(shop)
        history = cluster.export(shop, "--history")
        servers.nodetool("snapshot", "-t", "nightly", cluster.keyspace)
        for snapshot in servers.data.glob(f"{cluster.keyspace}/*/snapshots/nightly"):
            shutil.copytree(snapshot, backup / snapshot.parents[1].name.rpartition("-")[0])

        lose_everything(cluster)
        cluster.init(partitions=1)
        assert cluster.export(None, "--history") == []
        for table in (folder for folder in backup.iterdir() if any(folder.glob("*Data.db"))):
            servers.nodetool("import", cluster.keyspace, table.name, table)
        assert "1 in all" in cluster("init").stderr
        assert cluster.export(shop, "--history") == history
        assert cluster.store.seeds.of_sites(shop.site) and cluster.store.runs.find(history[0]["run_id"])  # the indexes
        shop.set_price(0, "99.00")
        cluster.start_all(partitions=1).run_seed(shop)
        assert sorted(change["kind"] for change in cluster.changes(shop)) == ["new", "new", "price"]
