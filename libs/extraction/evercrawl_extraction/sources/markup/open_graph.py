"""The product in a page's OpenGraph tags."""

from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Spot, Variant
from evercrawl_extraction.money import clean_amount, clean_currency
from evercrawl_extraction.sources.markup.prices import put_price
from evercrawl_extraction.values import clean_availability, clean_code, clean_condition, clean_gtin, clean_text

SOURCE = "opengraph"


def open_graph_products(document: Document) -> list[Product]:
    def tag(*names: str) -> str | None:
        spellings = (f"{prefix}:{name}" for name in names for prefix in ("product", "og", "og:product"))
        return next(filter(None, map(document.meta.get, spellings)), None)

    price = tag("price:amount")
    if not (price or tag("sale_price:amount")) or document.meta.get("og:type") == "product.group":
        return []
    currency = clean_currency(tag("price:currency", "sale_price:currency"))
    variant = Variant(
        SOURCE,
        name=clean_text(tag("title")),
        brand=clean_text(tag("brand")),
        sku=clean_code(tag("retailer_item_id", "sku", "retailer_part_no")),
        gtin=clean_gtin(tag("ean", "upc", "gtin", "isbn")),
        mpn=clean_code(tag("mfr_part_no")),
        currency=currency,
        regular_price=clean_amount(tag("original_price:amount", "price:standard_amount") or price, currency),
        availability=clean_availability(tag("availability")),
        condition=clean_condition(tag("condition")),
    )
    written = tag("sale_price:amount") if clean_amount(tag("sale_price:amount")) else price
    put_price(variant, SOURCE, written)
    node = (
        next(
            node
            for node in document.tags["meta"]
            if node.attrs.get("content") == written and "price:amount" in (node.html or "").lower()
        )
        if written
        else None
    )
    variant.spot = Spot(node, "content", written or "") if node else None
    return [Product(SOURCE, variant["name"], [variant])]
