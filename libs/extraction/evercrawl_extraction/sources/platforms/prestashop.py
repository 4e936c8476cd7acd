"""The shown combination of a PrestaShop product."""

from evercrawl_core.web.page_marks import Mark
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Variant
from evercrawl_extraction.loose_json import as_object, json_at
from evercrawl_extraction.money import clean_amount, currency_in
from evercrawl_extraction.values import clean_code, clean_gtin, clean_text

SOURCE = "prestashop"


def prestashop_products(document: Document) -> list[Product]:
    is_prestashop = any(
        "var prestashop" in text for kind, text in document.scripts_if(Mark.PRESTASHOP) if "json" not in kind
    )
    node = document.tree.css_first("#product-details[data-product]") if is_prestashop else None
    data = as_object(json_at(node.attrs.get("data-product") or "", 0)) if node else {}
    if not data:
        return []
    chosen = [as_object(one) for one in as_object(data.get("attributes")).values()]
    options = ((clean_text(one.get("group")), clean_text(one.get("name"))) for one in chosen)
    variant = Variant(
        SOURCE,
        name=clean_text(data.get("name")),
        sku=next(filter(None, (clean_code(one.get("reference")) for one in (*chosen, data))), None),
        gtin=next(filter(None, (clean_gtin(one.get("ean13")) for one in (*chosen, data))), None),
        price=clean_amount(data.get("price_amount")),
        regular_price=data.get("has_discount") is True and clean_amount(data.get("price_without_reduction")),
        currency=currency_in(data.get("price")),
        options={name: value for name, value in options if name and value},
    )
    return [Product(SOURCE, variant["name"], [variant.found_in(data, "price_amount")], is_surely_own=True)]
