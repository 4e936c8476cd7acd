"""The configuration of a Magento product's options, or else of its price box."""

import re
from collections import defaultdict
from typing import Any

from evercrawl_core.web.page_marks import Mark
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Variant
from evercrawl_extraction.limits import first_variants
from evercrawl_extraction.loose_json import as_list, as_object, json_at
from evercrawl_extraction.money import clean_amount, currency_in
from evercrawl_extraction.values import clean_availability, clean_code, clean_text

SOURCE = "magento"
_CONFIG = re.compile(r"""(?:spConfig|jsonConfig)["']?\s*:\s*(?=\{)|initConfigurableOptions\(\s*'\d+',\s*(?=\{)""")
_PRICE_BOX = re.compile(r"""priceConfig["']?\s*:\s*(?=\{)""")
_OF_A_LISTED_PRODUCT = re.compile(r"swatch-option-\d|swatch-opt-\d")


def magento_products(document: Document) -> list[Product]:
    for kind, text in document.scripts_if(Mark.MAGENTO):
        is_likely = "magento" in kind or len(text) < 500_000
        if is_likely and "optionPrices" in text and (found := _CONFIG.search(text)):
            if _OF_A_LISTED_PRODUCT.search(text, 0, found.start()):
                continue
            variants = _variants(as_object(json_at(text, found.end())))
            return [Product(SOURCE, None, variants)] if variants else []
    return []


def price_box_products(document: Document) -> list[Product]:
    """A listing has a box for each of its products."""
    found = [(text, one) for _, text in document.scripts if "priceBox" in text for one in _PRICE_BOX.finditer(text)]
    config = as_object(json_at(found[0][0], found[0][1].end())) if len(found) == 1 else {}
    variant = _priced(config.get("prices"))
    return [Product(SOURCE, None, [variant])] if variant["price"] else []


def _priced(prices: object, **values: object) -> Variant:
    final, old = (as_object(as_object(prices).get(name)) for name in ("finalPrice", "oldPrice"))
    variant = Variant(
        SOURCE, price=clean_amount(final.get("amount")), regular_price=clean_amount(old.get("amount")), **values
    )
    return variant.found_in(final, "amount")


def _variants(config: dict[str, Any]) -> list[Variant]:
    options: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for attribute in map(as_object, as_object(config.get("attributes")).values()):
        name = clean_text(attribute.get("label") or attribute.get("code")) or "option"
        for option in map(as_object, as_list(attribute.get("options"))):
            for key in as_list(option.get("products")):
                options[str(key)][name] = clean_text(option.get("label")) or ""
    by_option = (as_object(one).values() for one in as_object(config.get("salable")).values())
    salable = {str(key) for lists in by_option for keys in lists for key in as_list(keys)}
    variants = []
    for key, prices in first_variants(as_object(config.get("optionPrices")).items()):
        variant = _priced(
            prices,
            sku=clean_code(as_object(config.get("sku")).get(key)),
            currency=currency_in(str(config.get("currencyFormat")).replace("%s", "")),
            availability=clean_availability(key in salable) if salable else None,
            options=options.get(key),
        )
        variant.key = key
        variants.append(variant)
    return variants
