"""A shop that is renamed, moved, recoded and translated between its runs, while the faults go on."""

import json
import random
import threading
from collections import Counter
from contextlib import suppress

from confluent_kafka import Producer

from evercrawl_core.errors import FatalError
from support.changing_shop import ChangingShop, as_offers, key_of, true_changes
from support.shop import Shop

RATE, PRODUCTS, EDITS = 2, 4, 3


class EditedShop:
    """A day has two runs, as a delisting takes two."""

    def __init__(self, cluster, seed, address):
        self.days = []  # each one's runs and offers
        self._cluster = cluster
        self._changing = ChangingShop(random.Random(seed), PRODUCTS)
        self._shop = Shop(address=address)
        self._producer = Producer(cluster.kafka.producer_config())
        self._closing, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._live, daemon=True)
        self._thread.start()

    def finish(self, seconds):
        self._closing.set()
        self._thread.join(seconds)

    def close(self):
        self._closed.set()
        self._thread.join(30)
        self._shop.close()

    def problems(self, history, latest, changes):
        site = self._shop.site
        if self._thread.is_alive() or not self.days:
            yield f"{site}, the edited shop, did not finish its day"
            return
        keys, before = {row["offer_id"]: key_of(row) for row in history[site]}, {}
        if any(keys[row["offer_id"]] != key_of(row) for row in history[site]):
            yield f"{site}: one history holds two products"
        for number, (runs, after) in enumerate(self.days):
            told = Counter((keys.get(one["offer_id"]), one["kind"]) for one in changes[site] if one["run_id"] in runs)
            if told != (true := true_changes(before, after)):
                yield f"{site}, day {number}: falsely told {dict(told - true)}, and not told {dict(true - told)}"
            before = after
        if len({key_of(row) for row in latest[site]}) != len(latest[site]) or as_offers(latest[site]) != before:
            yield f"{site}: what is on sale is not what the shop has"

    def _live(self):
        seed = {"url": self._shop.url, "rate": RATE, "cron": "@yearly", "sitemaps": False}
        ended = set()
        while not self._closing.is_set():
            earlier, self._shop.routes = ended, self._changing.routes()
            for _ in range(2):
                entry = {"action": "run", "url": self._shop.url} if ended else seed
                self._producer.produce(self._cluster.kafka.name("seeds"), json.dumps(entry))
                if (ended := self._next_end(ended)) is None:
                    return
            self.days.append((ended - earlier, self._changing.offers()))
            self._changing.edit(EDITS)

    def _next_end(self, earlier):
        while not self._closed.wait(1):
            with suppress(FatalError):
                ended = {run["run_id"] for run in self._cluster.stored_runs(self._shop.site) if run["ended_at"]}
                if ended > earlier:
                    return ended
        return None
