"""Asks each kind of markup and each platform's data for its products."""

from dataclasses import dataclass

from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Rejection
from evercrawl_extraction.sources.markup.attributes import attribute_items
from evercrawl_extraction.sources.markup.graph import Graph
from evercrawl_extraction.sources.markup.json_ld import json_ld_items
from evercrawl_extraction.sources.markup.open_graph import open_graph_products
from evercrawl_extraction.sources.markup.schema_org import schema_products
from evercrawl_extraction.sources.platforms.magento import magento_products
from evercrawl_extraction.sources.platforms.prestashop import prestashop_products
from evercrawl_extraction.sources.platforms.shopify import shopify_products
from evercrawl_extraction.sources.platforms.vtex import vtex_products
from evercrawl_extraction.sources.platforms.woocommerce import woocommerce_products

_OTHERS = (
    shopify_products,
    woocommerce_products,
    magento_products,
    vtex_products,
    prestashop_products,
    open_graph_products,
)


@dataclass(frozen=True)
class Sources:
    products: list[list[Product]]  # by source, the most trusted first
    types: set[str]  # of the page's top schema.org items
    is_dated: bool  # on a later day, other prices will be in force

    @property
    def names(self) -> list[str]:
        """Where a source names one product only."""
        return [found[0].name for found in self.products if len({one.name for one in found}) == 1 and found[0].name]

    @property
    def currency(self) -> str | None:
        return next(filter(None, (found[0].variants[0]["currency"] for found in self.products)), None)


def read_sources(document: Document, rejections: list[Rejection]) -> Sources:
    syntaxes = {"json-ld": json_ld_items(document, rejections)}
    syntaxes |= {syntax.name: items for syntax, items in attribute_items(document).items()}
    products, types, is_dated = [], set(), False
    for name, documents in syntaxes.items():
        graph = Graph(documents, document.today)
        items = list(graph.top_items())
        types |= {kind for item in items for kind in item.types}
        products.append(schema_products(items, name))
        is_dated |= graph.is_dated
    products += [source(document) for source in _OTHERS]
    return Sources([found for found in products if found], types, is_dated)
