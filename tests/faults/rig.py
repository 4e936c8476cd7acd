"""A cluster under load, with a record of what was done to it and of what it stored when."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from evercrawl.local_cluster.servers import Servers
from evercrawl.local_cluster.services import Services, port_of
from evercrawl_core.contracts.service_names import RING
from faults.blows import UNBOUNDED, Bounds
from faults.catalog import Catalog
from faults.disks import own_disk
from faults.edits import EditedShop
from faults.load import PARTITIONS, Load, Shops
from faults.network import BROKERS, OWN_ADDRESSES, Network, NetworkedServers
from faults.pods import Pods
from faults.shops import RATE, TruthfulShop
from faults.store_watch import StoreWatch
from faults.webhook import Webhook
from support.command import eventually
from support.modes import ALLOWED, Cluster
from support.warm_start import WarmProcess

SABOTAGE = str(Path(__file__).parent / "sabotage")
CLOSING_RATE = 100
NOTIFIED_SHOPS = 50
OFF_THE_PATH = ("api", "monitor")
FOLLOWERS = ("matcher", "notifier")  # of what the writer stores
SERVICES = (*RING, *OFF_THE_PATH, *FOLLOWERS)


@dataclass
class Event:
    kind: str
    target: str = ""
    start: float = field(default_factory=time.time)
    end: float = 0.0
    bounds: Bounds = UNBOUNDED
    victims: list = field(default_factory=list)  # only these replicas may be taken for dead
    may_evict_any: bool = False
    disturbs_fetchers: bool = False
    skews_schedules: bool = False
    woke_at: float | None = None  # a frozen fetcher
    behind: float = 0.0  # seconds by which storing trailed fetching at its end
    is_a_companion: bool = False  # of another fault, whose bounds then hold for both
    problems: list = field(default_factory=list)


class Rig(ExitStack):
    def __init__(self, programs, folder, load=None, *, servers=None, plus=(), bug="", seed=1, has_namespaces=False):
        """On given `servers` it has one replica of each service of the ring, `plus` those named."""
        super().__init__()
        self.seed = seed
        self.events = []
        self.companions = []
        self.started_at, self.closing_at = time.time(), float("inf")
        self.switch = folder / "parser-is-fragile"
        try:
            self.network = self.enter_context(Network(folder)) if has_namespaces else None
            self.servers = servers or self._start_servers(programs, folder)
            self.cluster = Cluster(self.servers, folder, EVERCRAWL_ALLOW_NETWORKS=f"{ALLOWED},{OWN_ADDRESSES}")
            sabotage = {"PYTHONPATH": SABOTAGE, "SABOTAGE": bug, "SABOTAGE_SWITCH": str(self.switch)}
            variables = self.cluster.variables | sabotage
            self.pods = Services(folder, variables, WarmProcess) if servers else Pods(folder, variables)
            self.cluster.services = self.pods
            self.callback(self.cluster.close)
            self.callback(self._wake_everything)
            self.services = (*RING, *plus) if servers else SERVICES
            self.cluster.start_all(1 if servers else 2, PARTITIONS, plus=self.services[len(RING) :])
            self._start_the_load(load or Load())
            self.edited = (
                None if servers else self.enter_context(closing(EditedShop(self.cluster, seed, self._address())))
            )
        except BaseException:
            self.close()
            raise

    @property
    def behind(self):
        """Gaps do not show a writer that works without a pause, and still falls behind."""
        return max(self._watch.delays.values())

    def replicas(self, service):
        return self.cluster.replicas(service)

    def start(self, *services, host=None, **variables):
        if host:
            variables |= {"POD_PREFIX": " ".join(self.network.on(host)), "POD_ADDRESS": self.network.addresses[host]}
        return self.pods.start(*services, **variables)

    def new_shop(self, size, **options):
        return self.enter_context(closing(TruthfulShop(size, address=self._address(), **options)))

    def probe(self, event):
        """A new seed must be accepted, and export must answer. It runs beside the fault, as does an edit."""

        def try_both():
            self.shops.extra.append(shop := self.new_shop(2))
            for command in (
                ("seeds", "add", shop.url, "--rate", RATE, "--no-sitemaps"),
                ("export", "--site", self.shops.cron[0].site),
            ):
                result = self.cluster(*command, status=None)
                if result.returncode:
                    event.problems.append(f"`{command[0]}` failed: {result.stderr.strip()[:200]}")

        if not event.is_a_companion:
            self.beside(try_both)
            self.beside(self.catalog.edit)
            self.beside(lambda: (self.post_a_seed(event), self._call_the_api(event, "GET", "offers?limit=5")))

    def post_a_seed(self, event):
        self.shops.extra.append(shop := self.new_shop(1))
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
                self.start(*missing)

    def settle(self, seconds=120):
        """Until every steady shop has been fetched and has had its progress stored again."""
        while self._chores:
            self._chores.pop().result()
        since = time.time()  # only now, since a chore may be a fault, whose stall the next must not be blamed for
        with suppress(AssertionError):  # the checker reports the stall
            eventually(lambda: all(self._has_moved(shop, since) for shop in self.shops.steady), seconds)

    def finish(self, seconds=180):
        """Lets every run end, and returns them all."""
        shops, seconds = self.shops, seconds + 2 * self.behind
        for shop in (*shops.steady, shops.throttling):
            shop.end_the_catalogue()
        self.closing_at = time.time()
        last = {"rate": CLOSING_RATE, "cron": "@yearly"}
        self.cluster.send_seeds(*(shops.seed(shop) | last for shop in shops if shop not in shops.extra))

        if self.edited:
            self.edited.finish(seconds)

        def ended():
            """A seed may have one more run waiting, which starts as the last one ends."""
            runs, before[:] = self.cluster.peek_runs(), before[-1:]
            before.append({(run["run_id"], run["state"]) for run in runs})
            started = {run["site"] for run in runs} >= {shop.site for shop in shops}
            return started and all(run["state"] != "running" for run in runs) and before[0] == before[-1]

        before = [None]
        with suppress(AssertionError):  # the checker reports a run that has not ended
            eventually(ended, seconds + len(shops.slow) * 2, pause=1 + len(shops.slow) / 20)
        return self.cluster.runs()

    def _start_servers(self, programs, folder):
        """Each is restarted every few minutes, so none would gain from the optimising compiler."""
        if not self.network:
            return self.enter_context(Servers(programs, folder, len(BROKERS), short_lived=True))
        self.enter_context(own_disk(folder / BROKERS[-1]))
        return self.enter_context(NetworkedServers(programs, folder, self.network))

    def _address(self):
        return self.network and next(self.network.shop_addresses)

    def _start_the_load(self, load):
        self.shops = shops = Shops(load, self.new_shop)
        self._watch = watch = StoreWatch(self.cluster.kafka, PARTITIONS, [shop.site for shop in shops.steady])
        self.stored_at = self.enter_context(closing(watch)).times
        self._chores, self._pool = [], self.enter_context(ThreadPoolExecutor(5))
        self.catalog = self.webhook = None
        if "matcher" in self.services:
            self.catalog = Catalog(self.cluster)
        if "notifier" in self.services:
            self.webhook = self.enter_context(closing(Webhook(self.cluster, list(shops)[:NOTIFIED_SHOPS])))
        self.cluster.send_seeds(*map(shops.seed, shops))
        self.settle()
        assert len(watch.partitions) == PARTITIONS, "a stall in some partition would not show"

    def _has_moved(self, shop, since):
        stored = self.stored_at[shop.site]
        return bool(stored) and min(stored[-1], shop.hits[-1].time) > since

    def _wake_everything(self):
        for process in (*self.servers.processes, *self.cluster.services.processes):
            process.send(signal.SIGCONT)
