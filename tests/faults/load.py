"""The shops that the rig crawls."""

from dataclasses import dataclass

from faults.shops import ENDLESS, RATE

STEADY_SHOPS, CRON_SHOPS, CRON_PRODUCTS, SLOW_PRODUCTS = 8, 2, 3, 20
FAST_SHOPS = STEADY_SHOPS + CRON_SHOPS + 1


@dataclass(frozen=True)
class Load:
    shops: int = FAST_SHOPS
    requests_a_second: float = 0


class Shops:
    def __init__(self, load, new_shop):
        self.steady = [new_shop(ENDLESS) for _ in range(STEADY_SHOPS)]  # their gaps are the stalls
        self.throttling = new_shop(ENDLESS, throttles=True)
        self.cron = [new_shop(CRON_PRODUCTS) for _ in range(CRON_SHOPS)]
        count = max(load.shops - FAST_SHOPS, 0)
        rate = max(load.requests_a_second - (STEADY_SHOPS + 1) * RATE, 1) / max(count, 1)
        # A run takes them over a minute, so each is followed by the next. Half never change a price.
        self.slow = [new_shop(SLOW_PRODUCTS, rate=min(rate, RATE), is_constant=number % 2) for number in range(count)]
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
