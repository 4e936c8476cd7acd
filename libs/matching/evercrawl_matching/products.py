"""Turns the records of a catalogue and of a crawl into what matching takes."""

from evercrawl_core.contracts.records.catalog import Product
from evercrawl_matching.items import Item


def item_of(product: Product) -> Item:
    size = product.quantity
    return Item(
        product.id,
        product.name,
        product.brand,
        product.gtin,
        product.mpn,
        product.price,
        product.currency,
        product.condition,
        tuple(product.options.values()),
        f"{size.count} x " * (size.count > 1) + f"{size.amount:f} {size.unit}" if size else None,
    )
