"""Shopify's products.json. It has no currency and no barcode, and does not say how long it is."""

import re
from typing import Any

from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.items import FeedItem
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.page_addresses import address_of
from evercrawl_core.web.urls import origin_of
from evercrawl_extraction.feeds.feed_page import FeedPage, found_offer, number_in, objects_of, with_parameters
from evercrawl_extraction.loose_json import as_list, as_object
from evercrawl_extraction.money import clean_amount
from evercrawl_extraction.values import clean_availability, clean_code, clean_text

PATH = "/products.json"
PAGE_SIZE = 250
LAST_PAGE = 100  # the next is answered with HTTP 400
_SIGNS = ("cdn.shopify.com", "/cdn/shop/", "Shopify.shop", "Shopify.theme", "Shopify.currency", "window.Shopify")
_ROOT = re.compile(r"""Shopify\.routes\.root\s*=\s*["']\\?(/[\w-]*)""")


def first_page(html: HtmlPage, url: str) -> str | None:
    """Each market and language has its own, below its prefix."""
    if not any(map(html.mentions, _SIGNS)):
        return None
    declared = _ROOT.search(html.text)
    root = declared[1] if declared else f"/{url.split('/')[3].partition('?')[0]}" if address_of(url).locale else ""
    return f"{origin_of(url)}{root.rstrip('/')}{PATH}?limit={PAGE_SIZE}&page=1"


def read(text: str, url: str, _total: int | None) -> FeedPage:
    products, number = objects_of(text, "products"), number_in(url, "page", 1)
    has_more = len(products) >= (PAGE_SIZE if number >= LAST_PAGE else 1)
    root = url.partition(PATH)[0]
    return FeedPage([_item(one, root) for one in products], [with_parameters(url, page=number + 1)] * has_more)


def _item(product: dict[str, Any], root: str) -> FeedItem:
    offers = [_offer(as_object(variant), product) for variant in as_list(product.get("variants"))]
    handle = clean_text(product.get("handle"))
    url = f"{root}/products/{handle}" if handle else ""
    return FeedItem(url, [one for one in offers if one.offer.price], len(offers))


def _offer(variant: dict[str, Any], product: dict[str, Any]) -> FoundOffer:
    names = [clean_text(as_object(one).get("name")) for one in as_list(product.get("options"))[:3]]
    values = [clean_text(variant.get(f"option{number}")) for number in (1, 2, 3)]
    image = variant.get("featured_image") or next(iter(as_list(product.get("images"))), None)
    variant_id = clean_text(variant.get("id"))
    return found_offer(
        variant_id,
        f"price of variant {variant_id}",
        name=clean_text(product.get("title")),
        brand=clean_text(product.get("vendor")),
        sku=clean_code(variant.get("sku")),
        price=clean_amount(variant.get("price")),
        regular_price=clean_amount(variant.get("compare_at_price")),
        availability=clean_availability(variant.get("available")),
        options={
            name: value
            for name, value in zip(names, values, strict=False)
            if name and value and value != "Default Title"
        },
        image=clean_text(as_object(image).get("src")),
    )
