"""Shops that sell the same few things, and a catalogue of them."""

import json

from support.command import eventually
from support.shop import page, with_index

KETTLE, TOASTER, GRINDER = "4006381333931", "0036000291452", "5901234123457"
CATALOG = f"""id,name,brand,gtin,mpn,price,currency
K1,Aria steel kettle 1.7 l,Aria,{KETTLE},,40.00,EUR
T1,Aria two-slice toaster,Aria,{TOASTER.lstrip("0")},,30.00,EUR
H1,Sonix WH-900XR wireless headphones,Sonix,,WH-900XR,200.00,EUR
C1,Brava espresso beans Colombia 1 kg,Brava,,,20.00,EUR
G1,Molino hand grinder,Molino,{GRINDER},,55.00,EUR
"""


def offer_page(sku, name, price, *, currency="EUR", stock="InStock", condition=None, taxed=True, **codes):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency, "availability": stock}
    offer |= {"itemCondition": f"https://schema.org/{condition}"} if condition else {}
    untaxed = {"price": price, "priceCurrency": currency, "valueAddedTaxIncluded": False}
    offer |= {} if taxed else {"priceSpecification": untaxed}
    item = {"@type": "Product", "name": name, "sku": sku, "offers": offer, **codes}
    return page(markup=f'<script type="application/ld+json">{json.dumps(item)}</script>')


class Competitor:
    def __init__(self, shop, **offers):
        """Each offer is a name, a price and details, under its SKU."""
        self.shop, self.site, self.offers = shop, shop.site, {}
        for sku, (name, price, details) in offers.items():
            self.sell(sku, name=name, price=price, **details)

    def sell(self, sku, **details):
        self.offers[sku] = self.offers.get(sku, {}) | details
        self._publish()

    def drop(self, sku):
        del self.offers[sku]
        self._publish()

    def _publish(self):
        self.shop.routes = with_index({f"/p/{sku}": offer_page(sku, **one) for sku, one in self.offers.items()})


def compared(mode, is_ready=bool, *options):
    """By product, once `is_ready` holds of that. A cluster's matcher works a moment after the run."""

    def probe():
        rows = {row["id"]: row for row in mode.rows("compare", "--json", *options)}
        return is_ready(rows) and rows

    return eventually(probe, 60, pause=0.7)
