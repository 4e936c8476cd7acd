"""Simulated shops. Each answers a request as the rest of the ring would, with a report and a verdict."""

import math
import zlib
from dataclasses import dataclass
from decimal import Decimal
from statistics import NormalDist

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links
from evercrawl_core.contracts.records.frontier import Report, ShownOffer, Verdict
from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.requests import Request, StoredCopy
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.web.urls import digest

MEAN_PRODUCTS = 1600
UNEVENNESS = 1.7  # the sigma of a log-normal: of 5,000 shops, half have under 400 products, and one has over 200,000
LONGEST_RUN_SECONDS = 4 * 3600  # a shop gets the default rate, unless its run would take longer
UNCHANGED_PERCENT = 70
LISTED_ON_A_PAGE, PAGES_OF_A_CATEGORY, IN_A_SITEMAP = 48, 10, 2000


@dataclass
class Shop:
    site: str
    products: int
    free_at: float = 0.0

    @property
    def seed(self) -> Seed:
        rate = max(1, math.ceil(self.products / LONGEST_RUN_SECONDS))
        return Seed(f"https://{self.site}/", self.site, scheduler="0 0 * * *", rate=rate)

    def product_url(self, number: int) -> str:
        return f"https://{self.site}/products/a-name-of-the-usual-length-{number}"

    def related(self, number: int) -> list[str]:
        """The url-filter passes each link once: half of them from a listing, and half from another product's page."""
        return [self.product_url(number + 1)] if number % 2 == 0 and number + 1 < self.products else []

    def answer(self, request: Request, now: float) -> list[Report | Verdict]:
        kind, _, rest = request.url.split("/", 3)[3].partition("/")
        if kind == "products":
            return self._product(request, int(rest.rpartition("-")[2]), now)
        if kind == "sitemap.xml":
            parts = [f"https://{self.site}/sitemaps/{first}" for first in range(0, self.products, IN_A_SITEMAP)]
            return [Report(request.ticket, Outcome.SITEMAP, sitemaps=parts)]
        if kind == "sitemaps":
            listed = map(self.product_url, range(int(rest), min(int(rest) + IN_A_SITEMAP, self.products)))
            return [Report(request.ticket, Outcome.SITEMAP, links=pack_links(listed))]
        if kind == "collections":
            category, _, page = rest.partition("?page=")
            links = self._listing(int(category), int(page or 1))
        else:
            categories = math.ceil(self.products / LISTED_ON_A_PAGE / PAGES_OF_A_CATEGORY)
            links = [f"https://{self.site}/collections/{number}" for number in range(categories)]
        copy = copy_of(request.url, now)
        return [_read(request, links, copy), Verdict(request.ticket, 0, reading=copy.essence, listing=copy.essence)]

    def _listing(self, category: int, page: int) -> list[str]:
        first = (category * PAGES_OF_A_CATEGORY + page - 1) * LISTED_ON_A_PAGE
        links = [self.product_url(number) for number in range(first, min(first + LISTED_ON_A_PAGE, self.products), 2)]
        if page < PAGES_OF_A_CATEGORY and first + LISTED_ON_A_PAGE < self.products:
            links.append(f"https://{self.site}/collections/{category}?page={page + 1}")
        return links

    def _product(self, request: Request, number: int, now: float) -> list[Report | Verdict]:
        if request.stored and zlib.crc32(request.url.encode()) % 100 < UNCHANGED_PERCENT:
            return [Report(request.ticket, Outcome.FETCHED, stored=request.stored, is_unchanged=True, fetched_at=now)]
        copy, shown = copy_of(request.url, now), [ShownOffer(Decimal("19.99"), "EUR", None, Availability.IN_STOCK)]
        verdict = Verdict(request.ticket, 1, product=digest(request.url, "product"), shown=shown, reading=copy.essence)
        return [_read(request, self.related(number), copy), verdict]


def shops_of(count: int) -> list[Shop]:
    """Their sizes are the distribution's quantiles, so no dice are needed."""
    weights = [math.exp(UNEVENNESS * NormalDist().inv_cdf((number + 0.5) / count)) for number in range(count)]
    scale = MEAN_PRODUCTS * count / sum(weights)
    sizes = [max(round(weight * scale), 1) for weight in weights]
    sizes[-1] += MEAN_PRODUCTS * count - sum(sizes)
    return [Shop(f"shop-number-{number}.example", size) for number, size in enumerate(sizes)]


def copy_of(url: str, now: float) -> StoredCopy:
    body = digest(url, str(now))
    return StoredCopy(url, f'"{body}"', None, "text/html; charset=utf-8", (body * 3)[:64], now, body[::-1])


def _read(request: Request, links: list[str], copy: StoredCopy) -> Report:
    details = {"fingerprint": digest(request.url), "stored": copy, "fetched_at": copy.fetched_at}
    return Report(request.ticket, Outcome.FETCHED, links=pack_links(links), **details)
