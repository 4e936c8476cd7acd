"""WooCommerce's Store API. It lists a product's variations without prices, so those are a second list."""

import re
from decimal import Decimal
from typing import Any

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.items import FeedItem
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.urls import fetchable_url, origin_of
from evercrawl_extraction.feeds.feed_page import (
    FeedPage,
    check_length,
    found_offer,
    number_in,
    objects_of,
    with_parameters,
)
from evercrawl_extraction.feeds.variant_links import without_its_variant
from evercrawl_extraction.loose_json import as_list, as_object
from evercrawl_extraction.money import clean_currency
from evercrawl_extraction.values import clean_availability, clean_code, clean_text

PATH = "wc/store/v1/products"
PAGE_SIZE = 100
_SIGNS = ("/plugins/woocommerce/", 'content="WooCommerce', "woocommerce-no-js", "woocommerce-page", "wc-block")
_SOLD_ALONE = ("simple", "external")  # a group, a bundle or a subscription shows more than its feed's one price
_OPTION = re.compile(r"(?:^|, )([^:,]+): ")


def first_page(html: HtmlPage, url: str) -> str | None:
    links = (node.attrs.get("href") for node in html.tags["link"] if node.attrs.get("rel") == "https://api.w.org/")
    root = fetchable_url(next(links, None) or "", url) if html.mentions("api.w.org") else None
    if not (any(map(html.mentions, _SIGNS)) or (root and html.mentions("woocommerce"))):
        return None
    if not root or origin_of(root) != origin_of(url):
        root = f"{origin_of(url)}/wp-json/"
    address, _, query = root.partition("?")
    if "rest_route=" in query:  # a shop without pretty links
        return with_parameters(root, rest_route=f"/{PATH}", per_page=PAGE_SIZE, page=1)
    return with_parameters(f"{address.rstrip('/')}/{PATH}?{query}", per_page=PAGE_SIZE, page=1)


def read(text: str, url: str, total: int | None) -> FeedPage:
    products, number = objects_of(text), number_in(url, "page", 1)
    check_length(len(products), (number - 1) * PAGE_SIZE, PAGE_SIZE, total or 0)
    has_more = len(products) >= PAGE_SIZE if total is None else number * PAGE_SIZE < total
    next_urls = [with_parameters(url, page=number + 1)] * has_more
    if any(product.get("variations") for product in products):
        next_urls.append(with_parameters(url, type="variation", page=1))
    return FeedPage([_item(product) for product in products], next_urls)


def _item(product: dict[str, Any]) -> FeedItem:
    url, kind = str(product.get("permalink") or ""), product.get("type", "simple")
    if kind == "variation":
        offer = _offer(product, clean_text(product.get("id")), _options(product))
        return FeedItem(without_its_variant(url)[0], [offer] if offer.offer.price else [], needs_its_product=True)
    if kind == "variable":
        count = len(as_list(product.get("variations")))
        return FeedItem(url, variants=count, name=clean_text(product.get("name")), brand=_brand(product))
    offer = _offer(product, None, {})
    return FeedItem(url, [offer] if kind in _SOLD_ALONE and offer.offer.price else [], variants=1)


def _offer(product: dict[str, Any], variant_id: str | None, options: dict[str, str]) -> FoundOffer:
    prices, image = as_object(product.get("prices")), next(iter(as_list(product.get("images"))), None)
    stock = clean_availability(product.get("is_in_stock"))
    return found_offer(
        variant_id,
        f"prices.price of product {clean_text(product.get('id'))}",
        name=clean_text(product.get("name")),
        brand=_brand(product),
        sku=clean_code(product.get("sku")),
        price=_amount(prices.get("price"), prices),
        regular_price=_amount(prices.get("regular_price"), prices),
        currency=clean_currency(prices.get("currency_code")),
        availability=Availability.BACKORDER if product.get("is_on_backorder") is True else stock,
        options=options,
        image=clean_text(as_object(image).get("src")),
    )


def _amount(minor_units: object, prices: dict[str, Any]) -> Decimal | None:
    places = prices.get("currency_minor_unit")
    if not re.fullmatch(r"[0-9]{1,15}", str(minor_units)) or not isinstance(places, int) or not 0 <= places <= 8:
        return None
    return Decimal(str(minor_units)).scaleb(-places)


def _brand(product: dict[str, Any]) -> str | None:
    return clean_text(as_object(next(iter(as_list(product.get("brands"))), None)).get("name"))


def _options(variation: dict[str, Any]) -> dict[str, str]:
    """From `Color: Red, Logo: Yes`. Its page writes the names in lower case."""
    parts = _OPTION.split(clean_text(variation.get("variation")) or "")[1:]
    return {name.lower(): value for name, value in zip(parts[::2], parts[1::2], strict=True) if value}
