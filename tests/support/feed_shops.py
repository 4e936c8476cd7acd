"""Made-up shops that have a catalogue feed beside their pages, on each platform."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape

from support.shop import Hit, Reply, page, product_page, sitemap

PER_LISTING, PER_SITEMAP = 50, 1000


@dataclass
class Variant:
    id: int
    size: str | None
    price: Decimal
    regular: Decimal | None = None
    in_stock: bool = True
    feed_price: Decimal | None = None  # where the feed is wrong

    @property
    def sku(self):
        return str(self.id)

    @property
    def gtin(self):
        digits = f"400{self.id:09}"
        return digits + str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10)

    @property
    def fed(self):
        return self.feed_price or self.price


@dataclass
class Product:
    id: int
    name: str
    slug: str
    variants: list = field(default_factory=list)
    is_in_the_feed: bool = True
    shows_its_variants: bool = True


def product(number):
    """One in twenty has three sizes, one in seven is on sale, and one in eleven is sold out."""
    sizes, price = ("S", "M", "L") if number % 20 == 3 else (None,), Decimal(500 + number * 37 % 9000).scaleb(-2)
    variants = [
        Variant(10_000_000 + number * 10 + step, size, price + step, price + 20 if number % 7 == 2 else None)
        for step, size in enumerate(sizes)
    ]
    variants[-1].in_stock = number % 11 != 5
    return Product(number + 1, f"Mug & Saucer {number}", f"mug-{number}", variants)


class FeedShop:
    """`fault` may answer a request for the feed in its place."""

    sign = ""

    def __init__(self, new_shop, count):
        self.products = [product(number) for number in range(count)]
        self.currency, self.redirects, self.fault = "EUR", {}, lambda hit: None
        self.shop = new_shop(otherwise=self._answer)
        self.url, self.site, self.hits = self.shop.url, self.shop.site, self.shop.hits

    @property
    def prices(self):
        return {variant.sku: variant.price for one in self.products for variant in one.variants}

    def pages_since(self, first_hit):
        """The product pages that were requested."""
        return [hit.path for hit in self.hits[first_hit:] if "mug-" in hit.path]

    def get(self, path, default):
        """As the routes of a ring with no network."""
        return self._answer(Hit(0, path, {})) or default

    def link(self, one):
        return self.url[:-1] + self.path(one)

    def path(self, one):
        return f"/products/{one.slug}"

    def feed(self, hit, products):
        raise NotImplementedError

    def _answer(self, hit):
        if hit.route == self.feed_path:
            return self.fault(hit) or self.feed(hit, [one for one in self.products if one.is_in_the_feed])
        kind, _, number = hit.route.removesuffix(".xml").rpartition("-")
        if hit.route == "/":
            listings = (f"/shelf/all/list-{start}" for start in range(0, len(self.products), PER_LISTING))
            return page(*listings, markup=self.sign.format(url=self.url))
        if hit.route == "/sitemap.xml":
            starts = range(0, len(self.products), PER_SITEMAP)
            return sitemap(f"{self.url}posts.xml", *(f"{self.url}products-{start}.xml" for start in starts), index=True)
        if hit.route == "/posts.xml":
            return sitemap(self.url)
        if kind == "/products" and number.isdecimal():
            return sitemap(*map(self.link, self.products[int(number) :][:PER_SITEMAP]))
        if kind == "/shelf/all/list":
            return page(*map(self.path, self.products[int(number) :][:PER_LISTING]))
        if hit.route in self.redirects:
            return Reply(status=301, headers={"Location": self.redirects[hit.route]})
        found = next((one for one in self.products if self.path(one) == hit.route), None)
        return found and self._page(found)

    def _page(self, one):
        if not one.shows_its_variants:
            return product_page(f"PARENT-{one.id}", str(min(variant.price for variant in one.variants)), name=one.name)
        variants = [
            {"@type": "Product", "name": one.name, "sku": variant.sku, "gtin13": variant.gtin}
            | ({"size": variant.size} if variant.size else {})
            | {"brand": "The Pottery", "offers": self._offer(variant)}
            for variant in one.variants
        ]
        group = {"@type": "ProductGroup", "name": one.name, "hasVariant": variants}
        markup = json.dumps(group if len(variants) > 1 else variants[0])
        return page("/", markup=f'{self.sign.format(url=self.url)}<script type="application/ld+json">{markup}</script>')

    def _offer(self, variant):
        stock = "InStock" if variant.in_stock else "OutOfStock"
        offer = {"@type": "Offer", "price": str(variant.price), "priceCurrency": self.currency, "availability": stock}
        regular = {"priceType": "https://schema.org/StrikethroughPrice", "price": str(variant.regular)}
        return offer | ({"priceSpecification": regular} if variant.regular else {})


def as_json(data, status=200, **headers):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json", **headers})


class WooCommerce(FeedShop):
    feed_path = "/wp-json/wc/store/v1/products"
    sign = '<meta name="generator" content="WooCommerce 9.1"><link rel="https://api.w.org/" href="{url}wp-json/">'

    def path(self, one):
        return f"/product/{one.slug}/"

    def feed(self, hit, products):
        entries = [(one, None) for one in products]
        if hit.query.get("type") == "variation":
            entries = [(one, variant) for one in products if len(one.variants) > 1 for variant in one.variants]
        size = min(int(hit.query.get("per_page", 10)), 100)
        part = entries[(int(hit.query.get("page", 1)) - 1) * size :][:size]
        return as_json([self._entry(*entry) for entry in part], **{"X-WP-Total": str(len(entries))})

    def _entry(self, one, variation):
        variant, is_variable = variation or one.variants[0], len(one.variants) > 1
        prices = {"price": str(int(variant.fed * 100)), "regular_price": str(int((variant.regular or 0) * 100))}
        return {
            "id": variant.id if variation else one.id,
            "name": escape(one.name),
            "type": "variation" if variation else "variable" if is_variable else "simple",
            "variation": f"Size: {variant.size}" if variation else "",
            "permalink": self.link(one) + f"?attribute_pa_size={variant.size}" * bool(variation),
            "sku": variant.sku,
            "prices": prices | {"currency_code": self.currency, "currency_minor_unit": 2},
            "variations": [{"id": each.id} for each in one.variants] if is_variable and not variation else [],
            "is_in_stock": variant.in_stock,
        }


class Shopify(FeedShop):
    feed_path = "/products.json"
    sign = '<script src="https://cdn.shopify.com/s/theme.js"></script>'

    def feed(self, hit, products):
        size, number = min(int(hit.query.get("limit", 30)), 250), int(hit.query.get("page", 1))
        return as_json({"products": [self._entry(one) for one in products[(number - 1) * size :][:size]]})

    def _entry(self, one):
        variants = [
            {
                "id": variant.id,
                "sku": variant.sku,
                "option1": variant.size or "Default Title",
                "price": str(variant.fed),
            }
            | {"compare_at_price": variant.regular and str(variant.regular), "available": variant.in_stock}
            for variant in one.variants
        ]
        described = {"id": one.id, "title": one.name, "handle": one.slug, "vendor": "my-store"}
        return described | {"options": [{"name": "Size"}], "variants": variants}


class Vtex(FeedShop):
    feed_path = "/api/catalog_system/pub/products/search"
    sign = '<link rel="preconnect" href="https://pottery.vtexassets.com">'

    def path(self, one):
        return f"/{one.slug}/p"

    def feed(self, hit, products):
        first, last = int(hit.query["_from"]), int(hit.query["_to"])
        entries = [self._entry(one) for one in products[first : last + 1]]
        return as_json(entries, 206, resources=f"{first}-{last}/{len(products)}")

    def _entry(self, one):
        def item(variant):
            terms = {"Price": float(variant.fed), "ListPrice": float(variant.regular or variant.fed)}
            sellers = [
                {"sellerName": "Reseller", "commertialOffer": {"Price": 1.5, "AvailableQuantity": 1}},
                {"sellerDefault": True, "commertialOffer": terms | {"AvailableQuantity": 10 * variant.in_stock}},
            ]
            sized = {"variations": ["Size"], "Size": [variant.size]} if variant.size else {}
            return {"itemId": variant.sku, "ean": variant.gtin, "sellers": sellers} | sized

        link = f"https://pottery.vtexcommercestable.example{self.path(one)}"
        return {"productName": one.name, "linkText": one.slug, "link": link, "items": list(map(item, one.variants))}


class Merchant(FeedShop):
    """Its seed is the feed."""

    feed_path = "/google.xml"

    def __init__(self, new_shop, count):
        super().__init__(new_shop, count)
        self.seed_url = self.url[:-1] + self.feed_path

    def feed(self, hit, products):
        items = "".join(self._item(one, variant) for one in products for variant in one.variants)
        text = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Mugs</title>{items}</channel></rss>'
        return Reply(text, headers={"Content-Type": "application/xml"})

    def _item(self, one, variant):
        fields = {
            "id": variant.sku,
            "shipping": f"<g:price>4.95 {self.currency}</g:price>",
            "price": f"{variant.regular or variant.fed} {self.currency}",
            "sale_price": variant.regular and f"{variant.fed} {self.currency}",
            "availability": "in stock" if variant.in_stock else "out_of_stock",
            "size": variant.size,
        }
        link = f"{self.link(one)}?variant={variant.id}&amp;utm_source=google"
        own = "".join(f"<g:{name}>{value}</g:{name}>" for name, value in fields.items() if value)
        return f"<item><title>{escape(one.name)}</title><link>{link}</link>{own}</item>"


PLATFORMS = (WooCommerce, Shopify, Vtex, Merchant)
