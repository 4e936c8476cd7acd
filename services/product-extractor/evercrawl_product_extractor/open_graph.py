"""The product in a page's OpenGraph tags, in the shape of JSON-LD."""

from selectolax.lexbor import LexborHTMLParser


def open_graph_items(tree: LexborHTMLParser) -> list[object]:
    tags: dict[str, str | None] = {}
    for node in tree.css("meta[property][content], meta[name][content]"):
        tags.setdefault((node.attrs.get("property") or node.attrs.get("name") or "").lower(), node.attrs.get("content"))

    def tag(name: str) -> str | None:
        return tags.get(f"product:{name}") or tags.get(f"og:{name}")

    price, sale_price = tag("price:amount"), tag("sale_price:amount")
    if not price and not sale_price:
        return []
    regular = tag("original_price:amount") or tag("price:standard_amount") or price
    offer = {
        "price": sale_price or price,
        "priceCurrency": tag("price:currency") or tag("sale_price:currency"),
        "availability": tag("availability"),
        "priceSpecification": {"priceType": "ListPrice", "price": regular},
    }
    return [
        {
            "@type": "Product",
            "name": tag("title"),
            "brand": tag("brand"),
            "sku": tag("retailer_item_id"),
            "offers": offer,
        }
    ]
