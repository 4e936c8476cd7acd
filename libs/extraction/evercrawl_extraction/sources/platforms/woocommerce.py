"""The variations in a WooCommerce product's form."""

from typing import Any

from selectolax.lexbor import LexborNode

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Variant
from evercrawl_extraction.limits import first_variants
from evercrawl_extraction.loose_json import as_list, as_object, json_at
from evercrawl_extraction.money import clean_amount
from evercrawl_extraction.values import clean_availability, clean_code, clean_text

SOURCE = "woocommerce"


def woocommerce_products(document: Document) -> list[Product]:
    for form in document.tags["form"]:
        written = form.attrs.get("data-product_variations")
        # Related products may have forms too, which post to their own pages.
        if written and document.is_own_address(form.attrs.get("action")) is not False:
            labels, chosen = _choices(form)
            chosen |= {name: value for name, value in document.parameters.items() if name.startswith("attribute_")}
            found = first_variants(as_list(json_at(written.strip(), 0)))
            variants = [_variant(data, labels, chosen) for data in found if isinstance(data, dict)]
            return [Product(SOURCE, None, variants)] if variants else []
    return []


def _choices(form: LexborNode) -> tuple[dict[tuple[str, str], str], dict[str, str]]:
    """What the form shows for each slug, and the slugs that it has selected."""
    labels, chosen = {}, {}
    for select in form.css("select[name^=attribute_]"):
        name = select.attrs.get("name") or ""
        for option in select.css("option[value]"):
            slug = option.attrs.get("value") or ""
            labels[name, slug] = clean_text(option.text()) or slug
            if slug and "selected" in option.attrs:
                chosen[name] = slug
    return labels, chosen


def _variant(data: dict[str, Any], labels: dict[tuple[str, str], str], chosen: dict[str, str]) -> Variant:
    slugs = {name: slug for name, value in as_object(data.get("attributes")).items() if (slug := clean_text(value))}
    is_backorder = "available-on-backorder" in str(data.get("availability_html"))
    variant = Variant(
        SOURCE,
        sku=clean_code(data.get("sku")),
        price=clean_amount(data.get("display_price")),
        regular_price=clean_amount(data.get("display_regular_price")),
        availability=Availability.BACKORDER if is_backorder else clean_availability(data.get("is_in_stock")),
        image=clean_text(as_object(data.get("image")).get("url")),
        options={
            clean_text(name.removeprefix("attribute_").removeprefix("pa_")) or "option": labels.get((name, slug), slug)
            for name, slug in slugs.items()
        },
    )
    variant.key = clean_text(data.get("variation_id"))
    variant.is_selected = bool(slugs) and slugs.items() <= chosen.items()
    return variant.found_in(data, "display_price")
