"""Fills a served store with a little of everything that the console shows."""

from support.command import eventually
from support.competitors import CATALOG, GRINDER, KETTLE, TOASTER, Competitor
from support.shop import Reply, Shop, page

TOKEN, READ_TOKEN = "sesame", "look-only"
HOSTILE = "=1+1 <img src=x onerror=\"document.title='run'\"> kettle"
LONG_PAGE = page(markup="<title>Tea towel</title>").replace(
    "<body>",
    "<body>" + "<!-- 🍵 -->\n" * 400 + '<h1>Tea towel</h1><p class="price">$4.99</p><button>Add to cart</button>',
)


class Filled:
    def __init__(self, api, stack):
        self.api, self._stack = api, stack
        api.headers["authorization"] = f"Bearer {TOKEN}"
        self._add_troubled_shops()
        self._add_big_shop()
        self._add_competitors()
        self._add_two_markets()
        api.put("notifications/cuts", json={"to": self.empty.url, "drop": "90%"}).raise_for_status()
        api.post("catalog/file", content=CATALOG).raise_for_status()
        totals = {"products": 5, "undercut": 2, "cheapest": 1, "uncompared": 2, "in_review": 1}
        eventually(lambda: api.read("compare")["totals"] == totals)
        eventually(lambda: {"new", None}.isdisjoint(shop["health"] for shop in api.items("shops")))

    def offer(self, words):
        """The route of the offer that these words find."""
        (offer,) = self.api.items("offers", q=words)
        return f"offer/{offer['site']}/{offer['offer_id']}"

    def _shop(self, *arguments, **options):
        self._stack.callback((shop := Shop(*arguments, **options)).close)
        return shop

    def _send(self, *entries):
        self.api.post("seeds", json=entries).raise_for_status()

    def _add_troubled_shops(self):
        self.empty = self._shop({"/": page()})
        shops = {
            "Refusing": self._shop(otherwise=lambda hit: Reply(status=403)),
            "Forbidding": self._shop({"/robots.txt": "User-agent: *\nDisallow: /"}),
            "Empty": self.empty,
            "Throttling": self._shop({"/": Reply(status=429, headers={"Retry-After": 3600})}),
            "Gone": (gone := self._shop()),
        }
        gone.close()
        self._send(*({"url": shop.url, "id": name, "rate": 200} for name, shop in shops.items()))

    def _add_big_shop(self):
        self.big = self._shop().stock(130)
        self.big.routes["/"] += '<a href="/dead">link</a>'
        self.big_run = self.api.run(self.big, name="Big Box", tags="wholesale")
        self._send({"id": "Favourites", "watch": [f"{self.big.url}p/{number}" for number in (7, 8)], "rate": 200})

    def _add_competitors(self):
        self.rival = Competitor(
            self._shop(),
            a=("Aria kettle", "38.00", {"gtin13": KETTLE}),
            b=("Aria toaster", "24.00", {"gtin13": TOASTER}),
            c=("Kopfhörer", "210.00", {"brand": "Sonix", "mpn": "WH-900XR"}),
            d=("Molino hand grinder", "30.00", {"gtin13": GRINDER, "stock": "OutOfStock"}),
            e=("Aria steel kettle 1.0 l", "29.00", {"gtin13": KETTLE}),
            f=("Łódź poster", "45.00", {"currency": "SEK"}),
            g=("ガラス", "1200.00", {"currency": "JPY"}),
            h=("カラス", "11000000", {"currency": "IDR"}),
        )
        self.rival.sell("KET-001", name=HOSTILE.replace("<", "&lt;"), price="5.00")
        self.rival.shop.routes["/"] += '<a href="/p/towel">link</a>'
        self.rival.shop.routes["/p/towel"] = LONG_PAGE
        self.api.run(self.rival.shop, name="Rival", tags="competitor")

        self.kitchen = kitchen = Competitor(
            self._shop(),
            a=("Wasserkocher Aria", "45.00", {"gtin13": KETTLE}),
            b=("Wandering whisk", "7.00", {}),
            c=("Shy spoon", "3.00", {}),
            d=("Emigrating egg cup", "9.00", {}),
        )
        steps = [
            lambda: None,
            lambda: (kitchen.drop("b"), kitchen.sell("a", price="36.00")),
            lambda: kitchen.sell("c", price=None, stock="OutOfStock"),
            lambda: kitchen.sell("d", price="99.00", currency="SEK"),
            lambda: None,
            lambda: kitchen.sell("b", name="Wandering whisk", price="7.00"),
        ]
        for step in steps:
            step()
            self.api.run(kitchen.shop, name="Kitchen & Co", tags="competitor")

    def _add_two_markets(self):
        self.abroad = shop = self._shop().stock(1)
        markets = {"germany": "de", "france": "fr"}
        self._send(
            *({"url": shop.url, "id": one, "market": one, "language": markets[one], "rate": 200} for one in markets)
        )
        eventually(lambda: [run["state"] for run in self.api.items("runs", site=shop.site)] == ["complete"] * 2)
        shop.set_price(0, "1.05")
        self._send(*({"action": "run", "id": one} for one in markets))
        eventually(lambda: len(self.api.items("changes", site=shop.site, kind="price")) == 2)
