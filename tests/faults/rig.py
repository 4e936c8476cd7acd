"""A cluster under load, with a record of what was done to it and of what it stored when."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from evercrawl.local_cluster.process import free_ports
from evercrawl.local_cluster.services import port_of
from evercrawl_core.contracts.service_names import RING
from evercrawl_core.errors import FatalError
from faults.catalog import Catalog
from faults.edits import EditedShop
from faults.relay import Relay, RelayedServers
from faults.shops import ENDLESS, RATE, TruthfulShop
from faults.webhook import Webhook
from support.command import eventually
from support.modes import Cluster

SABOTAGE = str(Path(__file__).parent / "sabotage")
STEADY_SHOPS, CRON_SHOPS, CRON_PRODUCTS = 6, 2, 3
PARTITIONS = 4
CLOSING_RATE = 100
OFF_THE_PATH = ("api", "monitor")
FOLLOWERS = ("matcher", "notifier")  # of what the writer stores
SERVICES = (*RING, *OFF_THE_PATH, *FOLLOWERS)


@dataclass
class Event:
    kind: str
    target: str = ""
    start: float = field(default_factory=time.time)
    end: float = 0.0
    longest_stall: float | None = None  # that it may cause, in seconds; None where any is allowed
    stalls_storing: bool = False  # and then only the fetching is bounded
    disturbs_fetchers: bool = False
    woke_at: float | None = None  # a frozen fetcher
    is_a_companion: bool = False  # of another fault, whose bounds then hold for both
    problems: list = field(default_factory=list)


class Rig(ExitStack):
    def __init__(self, programs, folder, *, servers=None, plus=(), bug="", seed=1):
        """On given `servers` it has one replica of each service of the ring, `plus` those named."""
        super().__init__()
        self.events = []
        self.companions = []
        self.extra = []  # shops of seeds that were sent during a fault
        self.closing_at = float("inf")
        self.switch = folder / "parser-is-fragile"
        ports = [] if servers else free_ports(6, 21000)
        routes = list(zip(ports[:3], ports[3:], strict=True))
        self.relayed_kafka = ",".join(f"127.0.0.1:{port}" for _, port in routes)
        try:
            self.relay = Relay(routes)
            self.callback(self.relay.close)
            self.servers = servers or self.enter_context(RelayedServers(programs, folder, routes))
            self.cluster = Cluster(self.servers, folder)
            self.cluster.services.variables = self.cluster.variables | {
                "PYTHONPATH": SABOTAGE,
                "SABOTAGE": bug,
                "SABOTAGE_SWITCH": str(self.switch),
            }
            self.callback(self.cluster.close)
            self.callback(self._wake_everything)
            self.services = (*RING, *plus) if servers else SERVICES
            self.cluster.start_all(1 if servers else 2, PARTITIONS, plus=self.services[len(RING) :])
            self._start_the_load()
            self.edited = None if servers else self.enter_context(closing(EditedShop(self.cluster, seed)))
        except BaseException:
            self.close()
            raise

    def replicas(self, service):
        return self.cluster.replicas(service)

    def new_shop(self, size, **options):
        shop = TruthfulShop(size, **options)
        self.callback(shop.close)
        return shop

    def probe(self, event):
        """A new seed must be accepted, and export must answer. It runs beside the fault, as does an edit."""

        def try_both():
            self.extra.append(shop := self.new_shop(2))
            for command in (
                ("seeds", "add", shop.url, "--rate", RATE, "--no-sitemaps"),
                ("export", "--site", self.cron[0].site),
            ):
                result = self.cluster(*command, status=None)
                if result.returncode:
                    event.problems.append(f"`{command[0]}` failed: {result.stderr.strip()[:200]}")

        if not event.is_a_companion:
            self.beside(try_both)
            self.beside(self.catalog.edit)
            self.beside(lambda: (self.post_a_seed(event), self._call_the_api(event, "GET", "offers?limit=5")))

    def post_a_seed(self, event):
        self.extra.append(shop := self.new_shop(1))
        self._call_the_api(event, "POST", "seeds", json=[{"url": shop.url, "rate": RATE, "sitemaps": False}])

    def _call_the_api(self, event, method, path, **options):
        """As a load balancer would: a replica that is dead or frozen is passed over, and any answer counts."""
        for port in filter(None, map(port_of, self.replicas("api"))):
            with suppress(httpx.TransportError), httpx.Client(trust_env=False, verify=False) as client:
                client.get(f"http://127.0.0.1:{port}/readyz", timeout=5)
                answer = client.request(method, f"http://127.0.0.1:{port}/api/{path}", timeout=40, **options)
                if not answer.is_success:
                    event.problems.append(f"the API refused {method} {path}: {answer.text[:200]}")
                return
        event.problems.append("no replica of the API answered")

    def beside(self, work):
        self._chores.append(self._pool.submit(work))

    def replace_the_dead(self, event):
        """Each fault leaves two replicas of every service."""
        for service in self.services:
            if missing := [service] * (2 - len(self.replicas(service))):
                event.problems.append(f"a replica of the {service} ended by itself")
                self.cluster.services.start(*missing)

    def settle(self, seconds=120):
        """Until every steady shop has been fetched and has had its progress stored again."""
        while self._chores:
            self._chores.pop().result()
        since = time.time()  # only now, since a chore may be a fault, whose stall the next must not be blamed for
        with suppress(AssertionError):  # the checker reports the stall
            eventually(lambda: all(self._has_moved(shop, since) for shop in self.steady), seconds)

    def finish(self, seconds=180):
        """Lets every run end, and returns them all."""
        for shop in (*self.steady, self.throttling):
            shop.end_the_catalogue()
        self.closing_at = time.time()
        faster = [self._seed(shop) | {"rate": CLOSING_RATE} for shop in (*self.steady, self.throttling)]
        self.cluster.send_seeds(*faster, *(self._seed(shop) | {"cron": "@yearly"} for shop in self.cron))

        if self.edited:
            self.edited.finish(seconds)

        def ended():
            runs = self.cluster.peek_runs()
            started = {run["site"] for run in runs} >= {shop.site for shop in self.shops}
            return started and all(run["state"] != "running" for run in runs) and runs

        with suppress(AssertionError):  # the checker reports a run that has not ended
            eventually(ended, seconds, pause=1)
        return self.cluster.runs()

    @property
    def shops(self):
        return [*self.steady, self.throttling, *self.cron, *self.extra]

    def _seed(self, shop):
        return {
            "url": shop.url,
            "rate": RATE,
            "cron": "* * * * *" if shop in self.cron else "@yearly",
            "sitemaps": False,
        }

    def _start_the_load(self):
        self.steady = [self.new_shop(ENDLESS) for _ in range(STEADY_SHOPS)]
        self.throttling = self.new_shop(ENDLESS, throttles=True)
        self.cron = [self.new_shop(CRON_PRODUCTS) for _ in range(CRON_SHOPS)]
        self.stored_at = {shop.site: [] for shop in self.steady}  # when its run was seen to have more products
        self._chores, self._pool = [], self.enter_context(ThreadPoolExecutor(5))
        self.catalog = self.webhook = None
        if "matcher" in self.services:
            self.catalog = Catalog(self.cluster)
        if "notifier" in self.services:
            self.webhook = self.enter_context(closing(Webhook(self.cluster, self.shops)))
        self.cluster.send_seeds(*map(self._seed, self.shops))
        stop = threading.Event()
        watcher = threading.Thread(target=self._watch_the_store, args=(stop,), daemon=True)
        watcher.start()
        self.callback(lambda: (stop.set(), watcher.join(30)))
        self.settle()

    def _watch_the_store(self, stop):
        store = self.cluster.store
        seen = {}
        while not stop.wait(1):
            with suppress(FatalError):
                for site, times in self.stored_at.items():
                    old = seen.get(site)
                    run = store.runs.get(site, old["run_id"]) if old else next(store.runs.of_site(site), None)
                    if run and run["counts"].get("product", 0) > (old["counts"]["product"] if old else 0):
                        seen[site] = run
                        times.append(time.time())

    def _has_moved(self, shop, since):
        stored = self.stored_at[shop.site]
        return bool(stored) and min(stored[-1], shop.hits[-1].time) > since

    def _wake_everything(self):
        self.relay.is_whole.set()
        for process in (*self.servers.processes, *self.cluster.services.processes):
            process.send(signal.SIGCONT)
