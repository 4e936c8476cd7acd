"""VTEX's catalogue search. Of an item's sellers, its page shows the default one."""

from typing import Any

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.items import FeedItem
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.urls import origin_of
from evercrawl_extraction.feeds.feed_page import (
    FeedError,
    FeedPage,
    check_length,
    found_offer,
    number_in,
    objects_of,
    with_parameters,
)
from evercrawl_extraction.loose_json import as_list, as_object
from evercrawl_extraction.money import clean_amount
from evercrawl_extraction.sources.platforms.vtex import default_seller
from evercrawl_extraction.values import clean_availability, clean_code, clean_gtin, clean_text

PATH = "/api/catalog_system/pub/products/search"
PAGE_SIZE = 50
LAST_OFFSET = 2500
_SIGNS = (".vtexassets.com", ".vteximg.com.br", "vtex.render-server", "io.vtex.com", "vtex.com.br")


def first_page(html: HtmlPage, url: str) -> str | None:
    if not any(map(html.mentions, _SIGNS)):
        return None
    channel = number_in(url, "sc", 0)  # each sales channel has its own prices
    return f"{origin_of(url)}{PATH}?_from=0&_to={PAGE_SIZE - 1}" + f"&sc={channel}" * bool(channel)


def read(text: str, url: str, total: int | None) -> FeedPage:
    products, skipped = objects_of(text), number_in(url, "_from", 0)
    check_length(len(products), skipped, PAGE_SIZE, total or 0)
    start = skipped + PAGE_SIZE
    has_more = len(products) >= PAGE_SIZE if total is None else start < total
    if (total or 0) > LAST_OFFSET + PAGE_SIZE or (has_more and start > LAST_OFFSET):
        raise FeedError(f"is cut short, since VTEX lists only the first {LAST_OFFSET + PAGE_SIZE} products")
    next_urls = [with_parameters(url, _from=start, _to=start + PAGE_SIZE - 1)] * has_more
    return FeedPage([_item(product, origin_of(url)) for product in products], next_urls)


def _item(product: dict[str, Any], origin: str) -> FeedItem:
    """Its `link` may be on a host of VTEX's own."""
    offers = [_offer(as_object(item), product) for item in as_list(product.get("items"))]
    told = [one for one in offers if one.offer.price or one.offer.availability == Availability.OUT_OF_STOCK]
    slug = clean_text(product.get("linkText"))
    return FeedItem(f"{origin}/{slug}/p" if slug else "", told, len(offers))


def _offer(item: dict[str, Any], product: dict[str, Any]) -> FoundOffer:
    seller = default_seller([as_object(one) for one in as_list(item.get("sellers"))])
    terms, code = as_object(seller.get("commertialOffer")), clean_code(item.get("itemId"))
    quantity = terms.get("AvailableQuantity")
    names = filter(None, map(clean_text, as_list(item.get("variations"))))
    values = {name: clean_text(next(iter(as_list(item.get(name))), None)) for name in names}
    return found_offer(
        code,
        f"commertialOffer.Price of item {code}",
        name=clean_text(product.get("productName")),
        brand=clean_text(product.get("brand")),
        sku=code,
        gtin=clean_gtin(item.get("ean")),
        price=clean_amount(terms.get("Price")),
        regular_price=clean_amount(terms.get("ListPrice")),
        availability=None if quantity is None else clean_availability(bool(quantity)),
        seller=clean_text(seller.get("sellerName")),
        options={name: value for name, value in values.items() if value},
        image=clean_text(as_object(next(iter(as_list(item.get("images"))), None)).get("imageUrl")),
    )
