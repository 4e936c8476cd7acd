"""A price that is only in an attribute for a script to print, or in the fields of a payment form."""

import re

from selectolax.lexbor import LexborNode

from evercrawl_extraction.findings import Product, Spot, Variant
from evercrawl_extraction.money import clean_amount, clean_currency
from evercrawl_extraction.values import clean_code, clean_text
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox

MAX_LOOKS = 30
_ATTRIBUTES = ("data-price-amount", "data-product-price", "data-item-price", "data-price")
_WITH_CENTS = re.compile(r"\d+[.,]\d\d?(?:00)?(?<![.,]\d{3})")  # a bare integer may count cents
_NOT_THE_PRICE = (
    traits.OLD | traits.ELSEWHERE | traits.CHOICE | traits.ADD_ON | traits.SHIPPING | traits.NO_TAX | traits.UNIT
) | (traits.INSTALMENT | traits.PIX | traits.MEMBER | traits.SAVING | traits.SUBSCRIPTION | traits.COUPON)


def unshown_products(box: BuyBox) -> list[Product]:
    """Only where the page has one buy button, and all that it holds agrees."""
    if not box.heading or len(box.buttons) != 1 or box.on_request:
        return []
    variants = _in_payment_forms(box) or _in_attributes(box, box.heading.pieces[0])
    if len({variant["price"] for variant in variants}) != 1 or not variants[0]["price"]:
        return []
    return [Product("page", box.heading.text, variants[:1], is_surely_own=True)]


def _in_payment_forms(box: BuyBox) -> list[Variant]:
    """PayPal's field names, which other hosted carts copy."""
    variants = []
    for form in box.layout.document.tags["form"][:MAX_LOOKS]:
        fields = {node.attrs.get("name"): node.attrs.get("value") for node in form.css("input[type=hidden]")}
        if clean_text(fields.get("item_name")) and "amount" in fields and fields.get("cmd") != "_donations":
            price, currency = clean_amount(fields["amount"]), clean_currency(fields.get("currency_code"))
            variants.append(Variant("page", price=price, currency=currency, sku=clean_code(fields.get("item_number"))))
            variants[-1].spot = Spot(form.css_first("input[name=amount]"), "value", fields["amount"] or "")
    return variants


def _in_attributes(box: BuyBox, heading: int) -> list[Variant]:
    layout, button = box.layout, box.buttons[0].piece
    holder = layout.join(heading, button)
    nodes = holder.node.css(",".join(f"[{name}]" for name in _ATTRIBUTES))[:MAX_LOOKS]
    return [
        _in_attribute(node)
        for node in nodes
        if not (own := layout.box_of(node)).traits_below(holder.depth) & _NOT_THE_PRICE
        if own in layout.box(button).up_to(holder.depth) or (own.traits & traits.PRICE and not node.text(strip=True))
    ]


def _in_attribute(node: LexborNode) -> Variant:
    name = next(name for name in _ATTRIBUTES if name in node.attrs)
    value = node.attrs.get(name) or ""
    price = clean_amount(value) if name == "data-price-amount" or _WITH_CENTS.fullmatch(value) else None
    variant = Variant("page", price=price, currency=clean_currency(node.attrs.get("data-currency")))
    variant.spot = Spot(node, name, value)
    return variant
