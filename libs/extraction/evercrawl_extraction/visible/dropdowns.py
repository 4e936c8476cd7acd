"""The variants of a product whose only prices are in a drop-down list, as with PayPal's buttons."""

import re

from selectolax.lexbor import LexborNode

from evercrawl_extraction.findings import Product, Spot, Variant
from evercrawl_extraction.limits import first_variants
from evercrawl_extraction.money import NUMBER, currencies_of, currency_in, read_number
from evercrawl_extraction.values import clean_text
from evercrawl_extraction.visible.buy_box import BuyBox

# No plus or minus may precede the amount: that would make it a surcharge.
_OPTION = re.compile(
    rf"(?P<name>[^+]*?[^\s+:(–—-])(?: [-–—] | ?[:(] ?| )"
    rf"(?:(?P<before>[A-Z]{{0,2}}[$€£¥]) ?(?P<led>{NUMBER})(?: [A-Z]{{3}})?|(?P<trailed>{NUMBER}) ?(?P<after>[€元]))\)?"
)


def listed_products(box: BuyBox) -> list[Product]:
    if not box.heading or not box.buttons:
        return []
    button = box.buttons[0].piece
    form = next((outer for outer in box.layout.box(button).up_to(0) if outer.tag == "form"), None)
    holder = (form or box.layout.join(box.anchor, button)).node
    lists = box.layout.lists_in(holder)
    priced = [variants for node in lists if (variants := _variants(node, holder))]
    return [Product("page", box.heading.text, priced[0], is_surely_own=True)] if len(priced) == 1 else []


def _variants(select: LexborNode, holder: LexborNode) -> list[Variant]:
    """Empty unless each option but a prompt has a price: else they are extras."""
    options, variants = first_variants(select.css("option")), []
    for option in options:
        if found := _OPTION.fullmatch((clean_text(option.text()) or "")[:120]):
            sign = found["before"] or found["after"]
            variant = Variant(
                "page",
                price=read_number(found["led"] or found["trailed"]),
                currency=currency_in(found[0][found.end("name") :]),
                currency_symbol=sign if currencies_of(sign) else None,
                options={"variant": found["name"]},
            )
            variant.spot = Spot(holder, written=found[0])
            variant.is_selected = "selected" in option.attrs
            variants.append(variant)
    prompts = sum(option.attrs.get("value", "-") in ("", None) for option in options[:1])
    return variants if len(variants) >= len(options) - prompts else []
