"""The two modes behind one face, so that one test can hold both to the same promise."""

import itertools
import json
import os
import re
import subprocess
from contextlib import closing, contextmanager, suppress
from functools import cached_property

from confluent_kafka import Producer

from evercrawl.local_cluster.process import Process, stop_all
from evercrawl.local_cluster.services import EVERCRAWL, Services, port_of
from evercrawl_core.contracts.service_names import RING
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_core.runtime.kafka.topic_reader import TopicReader
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra import CassandraBackend, cassandra_store
from evercrawl_store.cassandra_session import connect, keyspace_of
from evercrawl_store.sqlite import EmptyFileError, SqliteBackend
from evercrawl_store.store import Store
from support.api import Api
from support.command import Command, eventually, json_lines
from support.replica_metrics import metric
from support.warm_start import WarmProcess

ALLOWED = "127.0.0.0/9"  # the rest of loopback stands for private networks
_namespaces = (f"test_{os.getpid()}_{number}" for number in itertools.count())


def _only(shops):
    """To read one shop's runs costs far less than to read those of a shared cluster."""
    return shops[0] if len(shops) == 1 else None


class Mode(Command):
    def run_seeds(self, *pairs):
        """Runs each shop's seed once more, with these options, and returns their runs."""
        earlier = [run for shop, _ in pairs for run in self.peek_runs(shop)]
        seeds = [{"url": shop.url, "id": shop.url, "rate": 200, "cron": "@yearly"} | options for shop, options in pairs]
        again = [
            {"action": "run", "id": seed["id"]} for seed in seeds if any(seed["id"] in run["seeds"] for run in earlier)
        ]
        self("seeds", "apply", "-", input=json.dumps(seeds + again))
        self.start_due()

        def probe(runs):
            old = {run["run_id"] for run in earlier}
            ended = {run["seed"]: run for run in runs if run["state"] != "running" and run["run_id"] not in old}
            return all(seed["id"] in ended for seed in seeds) and [ended[seed["id"]] for seed in seeds]

        return self.await_runs(probe, 240, _only([shop for shop, _ in pairs]))

    def await_runs(self, probe, seconds=90, shop=None):
        """Waits by reading the store, which costs less than a command. The result comes from the command."""
        eventually(lambda: probe(self.peek_runs(shop)), seconds, pause=0.4)
        return probe(self.runs(shop))

    def peek_runs(self, shop=None):
        return sorted(self.stored_runs(shop and shop.site), key=lambda run: (run["started_at"], run["run_id"]))

    def run_seed(self, shop, **options):
        return self.run_seeds((shop, options))[0]

    def start_due(self):
        """A cluster does that by itself."""

    def await_the_writer(self):
        """One machine has stored everything by the end of a run."""

    def documents(self, table):
        with closing(self.open_backend()) as backend:
            return [json.loads(row.value) for row in backend.scan(table)]


class OneMachine(Mode):
    def open_backend(self):
        return SqliteBackend(self.folder / "evercrawl.db", create=False)

    def stored_runs(self, site):
        if (self.folder / "evercrawl.db").exists():
            with suppress(EmptyFileError), closing(Store(self.open_backend(), Settings())) as store:
                return list(store.runs.of_site(site))
        return []

    @contextmanager
    def serving(self, *command, **variables):
        (self.folder / "serve.log").unlink(missing_ok=True)
        variables = self.variables | {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED} | variables
        self.server = WarmProcess("serve", [*EVERCRAWL, *(command or ["serve"]), "--port=0"], self.folder, variables)
        try:
            self.server.await_ready(lambda: "Ctrl-C" in self.server.log.read_text())
            with Api(re.search(r":(\d+)/", self.server.log.read_text())[1]) as api:
                yield api
        finally:
            stop_all([self.server], 20)

    def start_due(self):
        self("crawl", "--due", status=None, EVERCRAWL_ALLOW_NETWORKS=ALLOWED)

    def crawl(self, *shops, rate=200, max_pages=None):
        """Runs the shops' seeds once more, and returns their runs once these have ended."""
        budget = ("--max-pages", max_pages) if max_pages else ()
        result = self("crawl", *(shop.url for shop in shops), "--rate", rate, *budget, status=None)
        latest = {run["url"]: run for run in self.runs()}
        runs = [latest[shop.url] for shop in shops]
        assert result.returncode == any(run["state"] in ("failed", "blocked") for run in runs), result.stderr
        assert {offer["run_id"] for offer in json_lines(result.stdout)} <= {run["run_id"] for run in runs}
        return runs

    def run_due_seeds(self, shop, count=1):
        """All runs of the shop, once what is due has ended."""
        self.start_due()
        return self.runs(shop)


class Cluster(Mode):
    """An installation of its own, on shared servers."""

    def __init__(self, servers, folder, *, is_warm=False, **variables):
        own = {"EVERCRAWL_NAMESPACE": next(_namespaces), "EVERCRAWL_ALLOW_NETWORKS": ALLOWED}
        super().__init__(folder, servers.variables | own | variables)
        self.servers = servers
        self.namespace = self.variables["EVERCRAWL_NAMESPACE"]
        self.kafka = Kafka(self.variables["EVERCRAWL_KAFKA"], self.namespace)
        self.services = Services(folder, self.variables, WarmProcess if is_warm else Process)

    @property
    def settings(self):
        names = {name.removeprefix("EVERCRAWL_").lower(): value for name, value in self.variables.items()}
        return Settings(**{name: names[name] for name in ("cassandra", "namespace", "keyspace") if name in names})

    @property
    def keyspace(self):
        return self.variables.get("EVERCRAWL_KEYSPACE", self.namespace)

    @cached_property
    def store(self):
        return cassandra_store(self.settings)

    def stored_runs(self, site):
        return self.store.runs.of_site(site)

    def runs_of_any_format(self):
        """Waiting on an earlier release's command would start it cold each time."""
        with (session := connect(self.settings, 30)).cluster:
            rows = session.execute(f"SELECT document FROM {keyspace_of(self.settings)}.runs")
            return [json.loads(document) for (document,) in rows]

    def open_backend(self):
        return CassandraBackend(self.settings, 30)

    def await_the_writer(self):
        """A run's pages and outcomes may be stored after its end."""
        with closing(LagMeter(self.kafka)) as meter:
            eventually(lambda: not any(any(lag.waiting) for lag in meter.measure() if lag.service == "writer"), pause=1)

    def close(self):
        stop_all(self.services.processes, 15)
        if "store" in vars(self):
            self.store.close()

    @contextmanager
    def serving(self, **variables):
        (self.server,) = self.services.start("api", **variables)
        try:
            with Api(port_of(self.server)) as api:
                yield api
        finally:
            stop_all([self.server], 20)
            self.services.processes.remove(self.server)

    def init(self, partitions):
        self("init", "--partitions", partitions)

    def start_all(self, replicas=1, partitions=3, but=(), plus=()):
        self.init(partitions)
        self.services.start(*[service for service in (*RING, *plus) if service not in but] * replicas)
        return self

    def replicas(self, service):
        return [one for one in self.services.processes if one.name.startswith(service) and one.exit_status is None]

    @contextmanager
    def open_fetches(self, count):
        """The fetcher obeys that live setting from the body's start, and no longer after its end."""

        def readings():
            return metric(*self.replicas("fetcher"), "evercrawl_dependency_seconds_count", dependency="config_redis")

        def configure(*words):
            self("config", *words)
            before = readings()
            eventually(lambda: readings() >= before + 2)  # the first may have begun before the change

        try:
            configure("set", "concurrency:fetcher", count)
            yield count
        finally:
            configure("unset", "concurrency:fetcher")

    def crawl(self, *shops, rate=200, max_pages=None):
        """Runs the shops' seeds once more, and returns their runs once these have ended."""
        earlier = self.peek_runs(_only(shops)) if any(shop.hits for shop in shops) else []
        before = {run["run_id"]: run["url"] for run in earlier}
        seeds = [{"url": shop.url, "rate": rate, "max_pages": max_pages} for shop in shops]
        self.send_seeds(*seeds, *({"action": "run", "url": shop.url} for shop in shops if shop.url in before.values()))
        return self.ended_runs(*shops, but=before)

    def run_due_seeds(self, shop, count=1):
        def probe(runs):
            return len(runs) >= count and all(run["state"] != "running" for run in runs) and runs

        return self.await_runs(probe, shop=shop)

    def ended_runs(self, *shops, but=(), seconds=180):
        def probe(runs):
            ended = {run["url"]: run for run in runs if run["state"] != "running" and run["run_id"] not in but}
            return all(shop.url in ended for shop in shops) and [ended[shop.url] for shop in shops]

        return self.await_runs(probe, seconds, _only(shops))

    def send_seeds(self, *seeds):
        self.produce("seeds", json.dumps(seeds).encode())

    def produce(self, topic, *values, **options):
        producer = Producer(self.kafka.producer_config())
        for value in values:
            producer.produce(self.kafka.name(topic), value, **options)
        assert producer.flush(30) == 0

    def console_produce(self, text, *options):
        """Through Kafka's own producer, in Java."""
        command = self.servers.kafka_command("org.apache.kafka.tools.ConsoleProducer")
        target = ["--bootstrap-server", self.kafka.servers, "--topic", self.kafka.name("seeds")]
        subprocess.run([*command, *target, *options], input=text + "\n", text=True, capture_output=True, check=True)

    def read(self, topic):
        """Every committed message, in order within each partition."""
        with closing(TopicReader(self.kafka, topic, "test", 30)) as reader:
            return list(reader.records())
