"""The rig's shops, which know the truth. Each product is linked from one page only, so that one lost page shows."""

import itertools
import time

from support.shop import Reply, Shop, page, product_page

RATE = 3
LINKED_FROM_HOME = 60
RETRY_AFTER = 3
THROTTLE_SECONDS = 40


class TruthfulShop(Shop):
    """Each answer has a higher price than the last, so a price tells which fetch it came from."""

    def __init__(self, size, *, throttles=False, marked=None):
        super().__init__({"/": page(*(f"/p/{n}" for n in range(min(size, LINKED_FROM_HOME))))}, otherwise=self._answer)
        self.size = size
        self.may_be_partial = marked is not None
        self.served = {}  # price: SKU
        self.throttled = []  # hits
        self._prices = itertools.count(1)
        self._marked = marked
        self._throttle_at = time.time() + THROTTLE_SECONDS if throttles else float("inf")

    @property
    def catalogue(self):
        return {f"{self.site}-{number}" for number in range(self.size)}

    def stop_throttling(self):
        self._throttle_at = float("inf")

    def _answer(self, hit):
        if not hit.path.startswith("/p/"):
            return None
        if hit.time >= self._throttle_at:
            self._throttle_at = hit.time + THROTTLE_SECONDS
            self.throttled.append(hit)
            return Reply(status=429, headers={"Retry-After": RETRY_AFTER})
        number, price = int(hit.path[3:]), str(next(self._prices))
        self.served[price] = sku = f"{self.site}-{number}"
        links = [f"/p/{number + LINKED_FROM_HOME}"] * (number + LINKED_FROM_HOME < self.size)
        return Reply(
            product_page(sku, price, *links) + "<!-- kills its parser -->" * (number == self._marked), delay=0.05
        )
