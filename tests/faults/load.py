"""The shops that the rig crawls."""

from dataclasses import dataclass

from aiokafka.partitioner import murmur2

from faults.shops import ENDLESS, RATE

PARTITIONS = 4
CRON_SHOPS, CRON_PRODUCTS, SLOW_PRODUCTS = 2, 3, 20
FAST_SHOPS = PARTITIONS + CRON_SHOPS + 1
CHANGING_SHARE = 5  # one slow shop in so many has new prices in each run, and the others never do


@dataclass(frozen=True)
class Load:
    shops: int = FAST_SHOPS
    requests_a_second: float = 0


class Shops:
    def __init__(self, load, new_shop):
        by_partition = {}
        while len(by_partition) < PARTITIONS:
            shop = new_shop(ENDLESS)
            by_partition.setdefault((murmur2(shop.site.encode()) & 0x7FFFFFFF) % PARTITIONS, shop)
        self.steady = list(by_partition.values())  # their gaps are the stalls
        self.throttling = new_shop(ENDLESS, throttles=True)
        self.cron = [new_shop(CRON_PRODUCTS) for _ in range(CRON_SHOPS)]
        count = max(load.shops - FAST_SHOPS, 0)
        rate = max(load.requests_a_second - (PARTITIONS + 1) * RATE, 1) / max(count, 1)
        # A run takes them over a minute, so each is followed by the next.
        self.slow = [
            new_shop(SLOW_PRODUCTS, rate=min(rate, RATE), is_constant=n % CHANGING_SHARE) for n in range(count)
        ]
        self.extra = []  # of seeds that were sent during a fault

    def __iter__(self):
        return iter([*self.steady, self.throttling, *self.scheduled, *self.extra])

    @property
    def scheduled(self):
        return self.cron + self.slow

    def seed(self, shop):
        cron = "* * * * *" if shop in self.scheduled else "@yearly"
        return {"url": shop.url, "rate": shop.rate, "cron": cron, "sitemaps": False}

    def requests_a_second(self, start, end):
        return sum(start < hit.time <= end for shop in self for hit in shop.hits) / (end - start)
