"""A page's offers, as a pure function of its URL and its text."""

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from evercrawl_core.records import Offer
from evercrawl_core.urls import absolute_url, is_web_url, url_key
from evercrawl_product_extractor.json_ld import json_ld_documents
from evercrawl_product_extractor.microdata import microdata_items
from evercrawl_product_extractor.open_graph import open_graph_items
from evercrawl_product_extractor.schema_org import Product, products_in


def extract_offers(html: str, url: str) -> list[Offer]:
    """From the first kind of markup that has a price, or else from the first that has a product."""
    tree = LexborHTMLParser(html)
    unpriced: list[Offer] = []
    for source in (json_ld_documents, microdata_items, open_graph_items):
        offers = _own_offers(list(products_in(source(tree))), tree, url)
        if any(offer.price for offer in offers):
            return _placed(offers, url)
        unpriced = unpriced or [offer for offer in offers if offer.name]
    return _placed(unpriced, url)


def _own_offers(products: list[Product], tree: LexborHTMLParser, url: str) -> list[Offer]:
    """Carousels and listings mark up other pages' products."""
    canonical = tree.css_first("link[rel=canonical][href]")
    own_paths = {_path(url, url), _path(canonical.attrs.get("href") if canonical else None, url)} - {None}
    heading = node.text().strip().casefold() if (node := tree.css_first("h1")) else ""

    def paths(product: Product) -> set[str | None]:
        return {_path(link, url) for link in (product.url, *(offer.url for offer in product.offers))} - {None}

    def is_headed(product: Product) -> bool:
        return bool(heading) and heading == (product.name or "").casefold()

    own = [product for product in products if paths(product) & own_paths or is_headed(product)]
    if not own:
        unlinked = [product for product in products if not paths(product)] or products
        own = unlinked if len({product.name for product in unlinked}) == 1 else []
    return next(
        (product.offers for product in own if any(offer.price for offer in product.offers)),
        own[0].offers if own else [],
    )


def _placed(offers: list[Offer], url: str) -> list[Offer]:
    """The variant that the URL selects comes first."""
    key = url_key(url)
    selected_first = sorted(offers, key=lambda offer: url_key(_absolute(offer.url, url) or "") != key)
    return [replace(offer, url=url) for offer in selected_first]


def _absolute(link: str | None, base: str) -> str | None:
    try:
        url = absolute_url(link, base) if link else None
    except ValueError:
        return None
    return url if url and is_web_url(url) else None


def _path(link: str | None, base: str) -> str | None:
    url = _absolute(link, base)
    return url and "/" + url.split("/", 3)[3].partition("?")[0].rstrip("/")
