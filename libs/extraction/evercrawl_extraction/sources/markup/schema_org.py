"""Reads schema.org products, from whichever syntax they came."""

import re
from collections.abc import Iterator

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.records.offers import ConditionalPrice, UnitPrice
from evercrawl_extraction.findings import Evidence, Flag, Product, Variant
from evercrawl_extraction.limits import MAX_VARIANTS, at_most, first_variants
from evercrawl_extraction.money import MAX_AMOUNT, clean_amount, clean_currency
from evercrawl_extraction.sources.markup.graph import Item
from evercrawl_extraction.sources.markup.prices import put_price
from evercrawl_extraction.values import clean_availability, clean_code, clean_condition, clean_gtin, last_part

MAX_PRODUCTS = 500
MAX_PROPERTIES = 100
MAX_PRICES = 20  # of one offer
_PRODUCTS = {"product", "productgroup", "individualproduct", "productmodel", "someproducts", "productorservice"}
# These are products only where they are offered.
_GOODS = {"book", "vehicle", "car", "motorcycle", "videogame", "musicalbum", "drug", "dietarysupplement", "event"}
_OFFERS = {"offer", "aggregateoffer", "offering"}
_OPTIONS = ("size", "color", "material", "pattern")
_UNITS = {"KGM": "kg", "GRM": "g", "LTR": "l", "MLT": "ml", "MTR": "m", "MTK": "m²", "LBR": "lb", "ONZ": "oz"}
_PRICE_KEYS: tuple[str, ...] = ("price", "hascurrencyvalue")
_LISTED = re.compile(r"list|strike|msrp|srp|regular", re.IGNORECASE)
_CHARGE = re.compile(r"chargespecification|downpayment|fee$|invoiceprice|minimumadvertised")
_PIECES = ("", "c62", "h87", "ea", "each", "piece", "item", "unit")


def schema_products(items: list[Item], source: str) -> list[Product]:
    products = [item for item in items if item.types & _PRODUCTS or (item.types & _GOODS and "offers" in item.values)]
    offers = [item for item in items if item.types & _OFFERS]
    for offer in offers:
        for product in offer.items("itemoffered")[:1]:
            if "offers" not in product.values and product.types & (_PRODUCTS | _GOODS):
                product.values["offers"] = offer.values
                products += [product] * (product not in products)
    if len(products) == 1 and "offers" not in products[0].values and len(offers) == 1:
        products[0].values["offers"] = offers[0].values  # markup that closes the product too early
    if not products:
        return []
    groups: dict[Item, list[Item]] = {}
    for item in at_most(MAX_PRODUCTS, products, Cut.VARIANTS if "isvariantof" in products[-1].values else Cut.PAGE):
        group = next(iter(item.items("isvariantof")), item)
        members = groups.setdefault(group, group.items("hasvariant"))
        members += [item] * (item is not group and item not in members)
    found, room = [], 2 * MAX_VARIANTS
    for group, members in groups.items():
        found.append(_product(group, members, source, min(max(room, 1), MAX_VARIANTS)))
        room -= len(found[-1].variants)
    return found


def _product(item: Item, members: list[Item], source: str, limit: int) -> Product:
    base = _described(item, source)
    varies_by = {last_part(name) for name in item.all("variesby")}
    variants: Iterator[Variant] = (
        variant
        for member in members or [item]
        for variant in _offers(member, item, _member(member, base, varies_by, source) if members else base, source)
    )
    found = at_most(limit, variants, Cut.VARIANTS)
    distinct = {(repr(sorted(variant.values.items())), variant.link): variant for variant in found}
    return Product(source, base["name"] or found[0]["name"], list(distinct.values()), base.link)


def _described(item: Item, source: str) -> Variant:
    properties = (
        (one.text("name"), " ".join(filter(None, (one.text("value"), one.text("unittext")))))
        for one in at_most(MAX_PROPERTIES, item.items("additionalproperty"), Cut.DETAILS)
    )
    variant = Variant(
        source,
        name=item.text("name"),
        brand=item.text("brand", "manufacturer"),
        sku=clean_code(item.first("sku", "hasstockkeepingunit")) or _product_id(item),
        gtin=clean_gtin(item.first("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "ean", "hasean_ucc-13")),
        mpn=clean_code(item.first("mpn")),
        condition=clean_condition(item.first("itemcondition")),
        specifications={name: value for name, value in properties if name and value},
        image=next((one.text("contenturl", "url") for one in item.items("image")), None) or item.text("image"),
    )
    variant.link = item.text("url")
    return variant


def _product_id(item: Item) -> str | None:
    written = item.text("productid") or ""
    return None if re.match(r"(?!sku)\w+:", written) else clean_code(written)


def _member(item: Item, group: Variant, varies_by: set[str], source: str) -> Variant:
    variant = _described(item, source)
    options = {name: item.text(name) for name in (*_OPTIONS, *sorted(varies_by))}
    named = {name: value for name, value in (variant["specifications"] or {}).items() if name.lower() in varies_by}
    variant.put(Evidence(source), options={name: value for name, value in options.items() if value} | named)
    variant.fill_from(group, "name", "brand", "sku", "condition", "specifications", "image")
    return variant


def _offers(item: Item, group: Item, product: Variant, source: str) -> Iterator[Variant]:
    outer = item.items("offers") or item.items("offer") or group.items("offers")[:1] or [item]
    listed = first_variants((offer, parent) for parent in outer for offer in parent.items("offers") or [parent])
    conditional = {offer: kind for offer, _ in listed if (kind := _condition(offer))}
    if len(listed) - len(conditional) != 1:
        conditional = {}  # there is no telling which offer they go with
    for offer, parent in listed:
        if offer in conditional:
            continue
        variant = _described(next(iter(offer.items("itemoffered")), offer), source)
        variant.fill_from(_described(offer, source))
        own_name = variant["name"]
        if product["name"] and own_name != product["name"]:
            variant.drop("name")
            if own_name and len(listed) > 1:
                variant.put(
                    Evidence(source),
                    options={"variant": own_name.removeprefix(product["name"]).strip(" -–/,") or own_name},
                )
        variant.fill_from(product)
        variant.link = offer.text("url") or variant.link or product.link
        holders = (offer, *_specifications(offer), parent, item)
        currencies = (clean_currency(holder.first("pricecurrency", "hascurrency", "currency")) for holder in holders)
        variant.put(
            Evidence(source),
            currency=next(filter(None, currencies), None),
            availability=clean_availability(offer.first("availability") or parent.first("availability")),
            seller=offer.text("seller", "offeredby"),
        )
        _put_prices(variant, offer, source)
        lower = (_conditional_price(one, kind, variant["currency"]) for one, kind in conditional.items())
        variant.fill(Evidence(source), conditional_prices=list(filter(None, lower)))
        yield variant


def _specifications(offer: Item) -> list[Item]:
    return at_most(MAX_PRICES, offer.items("pricespecification") or offer.items("haspricespecification"), Cut.DETAILS)


def _put_prices(variant: Variant, offer: Item, source: str) -> None:
    evidence, conditional, priced = Evidence(source), [], [offer]
    parts = [part for part in _specifications(offer) if not _is_a_charge(part)]
    current = offer.in_date(parts)
    for part in sorted(current, key=lambda part: "sale" not in last_part(part.first("pricetype"))):
        amount = clean_amount(part.first(*_PRICE_KEYS), variant["currency"])
        if amount and _LISTED.search(part.text("pricetype") or ""):
            variant.fill(evidence, regular_price=amount)
        elif amount and (unit := _unit(part)):
            variant.fill(evidence, unit_price=UnitPrice(amount, unit))
        elif amount and (kind := _condition(part)):
            conditional.append(_conditional_price(part, kind, variant["currency"]))
        else:
            priced.append(part)
    variant.put(evidence, conditional_prices=conditional)
    if len(current) < len(parts):  # once a sale is over, its list price holds again
        priced += [part for part in current if last_part(part.first("pricetype")) in ("listprice", "regularprice")]
    holder, keys = next((one for one in priced if clean_amount(one.first(*_PRICE_KEYS))), priced[-1]), _PRICE_KEYS
    if not clean_amount(holder.first(*keys)) and clean_amount(low := offer.first("lowprice")):
        holder, keys, high = offer, ("lowprice",), clean_amount(offer.first("highprice"), variant["currency"])
        if high is None and (clean_amount(offer.first("offercount")) or 1) > 1:
            high = MAX_AMOUNT
        variant.high_price = high if high != clean_amount(low, variant["currency"]) else None
    put_price(variant, source, holder.first(*keys))
    variant.spot = holder.spot(*keys)
    same = (one for one in priced if one is offer or clean_amount(one.first(*keys)) in (None, variant["price"]))
    if any(str(one.first("valueaddedtaxincluded")).lower().endswith("false") for one in same):
        variant.flag(Flag.WITHOUT_TAX)


def _is_a_charge(part: Item) -> bool:
    """Or some other amount that no buyer pays for the product."""
    names = (*part.types, last_part(part.first("pricecomponenttype")), last_part(part.first("pricetype")))
    return any(map(_CHARGE.search, names))


def _conditional_price(part: Item, kind: str, currency: str | None) -> ConditionalPrice | None:
    amount = clean_amount(part.first("price", "hascurrencyvalue"), currency)
    return ConditionalPrice(kind, amount, part.text("name", "validformembertier") or kind) if amount else None


def _unit(part: Item) -> str | None:
    for quantity in (*part.items("referencequantity")[:1], part):
        code = quantity.text("unitcode", "unittext") or ""
        if code.lower() not in _PIECES and "billingduration" not in part.values:
            count = quantity.text("value")
            return f"{count} " * (count not in (None, "1")) + _UNITS.get(code, code)
    return None


def _condition(part: Item) -> str | None:
    if "validformembertier" in part.values:
        return "member"
    component = last_part(part.first("pricecomponenttype"))
    if component == "installment":
        return "instalments"
    if component == "subscription" or "billingduration" in part.values:
        return "subscription"
    minimums = (clean_amount(quantity.first("minvalue", "value")) for quantity in part.items("eligiblequantity"))
    return "quantity" if any(minimum and minimum > 1 for minimum in minimums) else None
