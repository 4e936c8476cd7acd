"""Takes a price as markup writes it, or says why it cannot."""

from evercrawl_extraction.findings import Evidence, Variant
from evercrawl_extraction.languages.signs import NO_DECIMALS
from evercrawl_extraction.money import clean_amount, currency_in, may_be_thousands
from evercrawl_extraction.values import clean_text


def put_price(variant: Variant, source: str, written: object) -> None:
    variant.fill(Evidence(source), currency=currency_in(written))
    currency, text = variant["currency"], clean_text(written)
    if may_be_thousands(written, currency) and currency not in NO_DECIMALS:
        variant.values["no_price_reason"] = f"the markup's price {text!r} may or may not mean thousands"
    elif price := clean_amount(written, currency):
        variant.put(Evidence(source), price=price)
    elif text:
        variant.values["no_price_reason"] = f"the markup's price is {text[:40]!r}"
