"""The rig's shops, which know the truth. Each product is linked from one page only, so that one lost page shows."""

import itertools
import math
import threading

from support.competitors import offer_page
from support.shop import Reply, Shop, page

RATE = 1
ENDLESS = math.inf
LINKED_FROM_HOME = 25
ANSWER_SECONDS = 0.4  # so that a fault finds fetches in flight
RETRY_AFTER = 3
# Not by the clock: a crawl that slows down after each refusal would in the end meet nothing else.
REFUSES_ONE_IN = 30


def gtin_of(number):
    digits = f"952{number:09}"
    return digits + str(-sum(int(digit) * (1, 3)[place % 2] for place, digit in enumerate(digits)) % 10)


class TruthfulShop(Shop):
    """Unless it is constant, each answer has a higher price than the last, and so tells which fetch it came from."""

    def __init__(self, size, *, throttles=False, marked=None, rate=RATE, is_constant=False, address=None):
        self._linked = min(size, LINKED_FROM_HOME)
        home = page(*(f"/p/{number}" for number in range(self._linked)))
        super().__init__({"/": home}, address=address, otherwise=self._answer)
        self.rate = rate
        self._is_constant = is_constant
        self.size = size
        self.may_be_partial = marked is not None
        self.served = {}  # price: SKU
        self.throttled = []  # hits
        self._prices = itertools.count(1)
        self._marked = marked
        self._throttles, self._requests = throttles, itertools.count(1)
        self._lock = threading.Lock()

    @property
    def catalogue(self):
        return {f"{self.site}-{number}" for number in range(self.size)}

    def end_the_catalogue(self):
        """At the last product that a page has linked."""
        with self._lock:
            self.size, self._throttles = min(self.size, self._linked), False

    def _refuses(self, hit):
        """Never the same page twice, so a crawl that gives up on a page is at fault."""
        is_due = self._throttles and next(self._requests) % REFUSES_ONE_IN == 0
        return is_due and all(hit.path != earlier.path for earlier in self.throttled)

    def _answer(self, hit):
        if not hit.path.startswith("/p/"):
            return None
        with self._lock:
            if self._refuses(hit):
                self.throttled.append(hit)
                return Reply(status=429, headers={"Retry-After": RETRY_AFTER})
            number = int(hit.path[3:])
            price = str(number + 1 if self._is_constant else next(self._prices))
            self.served[price] = sku = f"{self.site}-{number}"
            links = [f"/p/{number + LINKED_FROM_HOME}"] * (number + LINKED_FROM_HOME < self.size)
            self._linked = max(self._linked, number + LINKED_FROM_HOME + 1)
        mark = "<!-- kills its parser -->" * (number == self._marked)
        return Reply(
            offer_page(sku, f"Product {sku}", price, gtin13=gtin_of(number)) + page(*links) + mark, delay=ANSWER_SECONDS
        )
