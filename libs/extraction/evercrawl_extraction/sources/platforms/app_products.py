"""The page's product in an application's data, whose shape each shop invents for itself."""

import re
from decimal import Decimal
from typing import Any

from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.document import Document, path_of
from evercrawl_extraction.findings import Evidence, Product, Variant
from evercrawl_extraction.languages.signs import NO_DECIMALS, THREE_DECIMALS
from evercrawl_extraction.limits import first_variants
from evercrawl_extraction.loose_json import as_list, as_object, objects_in
from evercrawl_extraction.money import clean_amount, clean_currency, currency_in, from_cents, may_be_thousands
from evercrawl_extraction.sources.platforms.app_data import app_data
from evercrawl_extraction.values import clean_availability, clean_code, clean_gtin, clean_text

SOURCE = "app-state"
SURELY_WHOLE_UNITS = 1000  # a bare integer below this is hardly ever cents
# Keys are compared in lower case, with no underscores. Each list is in order of preference.
_NAMES = ("name", "productname", "title", "displayname", "producttitle", "nome")
_PRICES = (
    *("saleprice", "specialprice", "finalprice", "currentprice", "sellingprice", "salesprice"),
    *("offerprice", "discountedprice", "pricecents", "priceincents", "price", "preco", "prices", "pricing"),
    *("priceinfo", "pricerange", "minvariantprice", "minimumprice", "formattedprice"),
)
_AMOUNTS = ("centamount", "cents", "gross", "amount", "value", "formatted", "raw")
_REGULAR = (
    *("listprice", "regularprice", "originalprice", "compareatprice", "oldprice", "wasprice", "msrp"),
    *("regular", "original", "was", "list"),
)
_STOCK = ("instock", "isinstock", "availableforsale", "available", "isavailable", "availability", "stockstatus")
_SELECTED = ("selectedvariantid", "currentvariantid", "activevariantid", "defaultvariantid")
_DECIMALS = ("precision", "fractiondigits", "currencyminorunit", "decimalplaces")
_OPTIONS = ("size", "color", "colour")
_DESCRIBES = re.compile(r"^(item|product|content|details?|info|description|attributes){1,2}$")
# Not `salePercent`, `salesTax` or `saleId`.
_PRESENT = re.compile(r"^(?:sales?|current|final|now)(?:$|\w*price|amount|value|retail|cents|gross)")
_WITH_TAX = re.compile(
    r"^(?:\w*price|amount|value|)(?:(?:with|inc|incl|including)(?:vat|tax)|gross|brutto|ttc|taxincl\w*)(?:price)?$"
)
Data = dict[str, Any]


def app_products(document: Document, heading: str | None) -> list[Product]:
    """An object counts if the URL holds its slug or code, or if its name is the page's."""
    names = [*filter(None, [heading]), *title_parts(document.meta.get("og:title") or document.title)[:1]]
    tokens = {*re.split(r"[/?&=]", document.url)[3:], *re.findall(r"\d{5,}", document.url)} - {""}
    is_unnamed = not names or (not heading and bool(path_of(document.url)))  # a shell has the shop's title
    best: tuple[float, list[Variant]] = (0.0, [])
    for value in app_data(document):
        for found in objects_in(value):
            if len(found) > 500 or not any("rice" in key or key in ("variants", "preco") for key in found):
                continue
            data = _plain(found)
            name = _name_of(data)
            codes = (clean_text(data.get(key)) for key in ("slug", "handle", "sku", "id", "productid", "urlkey"))
            likenesses = [likeness(name, own) for own in names if name]
            score = max(likenesses, default=0) + any(code in tokens for code in codes)
            if is_unnamed and any(_plain(one).get("product") is found for one in _page_props(value)):
                score = max(score, 0.8)
            if score >= 0.8 and score > best[0] and (variants := _variants(data, name)):
                best = (score, variants)
    return [Product(SOURCE, best[1][0]["name"], best[1], is_surely_own=True)] if best[1] else []


def _name_of(data: Data, levels: int = 2) -> str | None:
    """It may lie in a part of the object that describes the product."""
    parts = (_plain(value) for key, value in data.items() if levels and _DESCRIBES.search(key))
    return clean_text(_first(data, _NAMES)) or next(filter(None, (_name_of(part, levels - 1) for part in parts)), None)


def _page_props(value: object) -> list[object]:
    """Where Next.js and Nuxt put what a page was given."""
    state = as_object(value)
    return [value, as_object(state.get("props")).get("pageProps"), *as_list(state.get("data"))[:3]]


def _variants(data: Data, name: str | None) -> list[Variant]:
    product = _variant(data)
    product.put(Evidence(SOURCE), name=name)
    listed = data.get("variants") or data.get("skus") or data.get("children")
    nodes = first_variants(as_list(_first(as_object(listed), ("nodes", "edges")) or listed))
    variants = []
    for node in map(as_object, nodes):
        member = _plain(node.get("node", node))
        variant = _variant(member)
        chosen = ((one.get("name"), one.get("value")) for one in map(as_object, as_list(member.get("selectedoptions"))))
        pairs = [*chosen, *((key, member.get(key)) for key in _OPTIONS), *as_object(member.get("options")).items()]
        options = {label: value for key, one in pairs if (label := clean_text(key)) and (value := clean_text(one))}
        title = clean_text(_first(member, _NAMES))
        variant.put(Evidence(SOURCE), options=options or (title and title != name and {"variant": title}))
        variant.fill_from(product, "name", "brand", "currency")
        variant.is_selected = bool(variant.key) and variant.key == clean_text(_first(data, _SELECTED))
        variants.append(variant)
    return [one for one in variants if _has_price(one)] or [product] * _has_price(product)


def _has_price(variant: Variant) -> bool:
    return bool(variant["price"] or variant["no_price_reason"])


def _variant(data: Data) -> Variant:
    key, written, holders = _price_in(data, _PRICES)
    codes = (_first(holder, ("currency", "currencycode", "pricecurrency", "currencyiso")) for holder in holders)
    currency = next(filter(None, map(clean_currency, codes)), currency_in(written))
    stock, brand = _first(data, _STOCK), _first(data, ("brand", "vendor"))
    variant = Variant(
        SOURCE,
        brand=clean_text(as_object(brand).get("name", brand)),
        sku=clean_code(data.get("sku")),
        gtin=clean_gtin(_first(data, ("gtin", "ean", "upc", "barcode"))),
        currency=currency,
        availability=clean_availability(stock),
    )
    variant.key = clean_text(data.get("id"))
    regular = next(
        (found for holder in holders if (found := _price_in(holder, _REGULAR))[1]), _price_in(data, ("price",))
    )
    is_bare = "cent" not in key and type(written) is int and currency not in NO_DECIMALS
    texts = [value for holder in holders for value in holder.values() if isinstance(value, str) and len(value) < 20]
    shown = {clean_amount(text, currency) for text in texts if re.search(r"\d[.,]\d|[$€£]", text)}
    # Shopify's shape counts cents.
    has_signs_of_cents = from_cents(written) in shown or _first(holders[0], _DECIMALS) == 2 or "compareatprice" in data
    is_bare_cents = is_bare and has_signs_of_cents
    if is_bare and not is_bare_cents and written >= SURELY_WHOLE_UNITS and Decimal(written) not in shown:
        variant.values["no_price_reason"] = f"the page's data gives the price as {written}, which may be cents"
        return variant
    if may_be_thousands(written, currency) and currency not in NO_DECIMALS:
        variant.values["no_price_reason"] = f"the page's data gives the price as {written}, which may mean thousands"
        return variant
    if is_bare_cents:
        price, regular_price = from_cents(written, currency), from_cents(regular[1], currency)
    else:
        price = _amount(key, written, currency)
        regular_price = _amount(key if "cent" in key else regular[0], regular[1], currency)
    variant.put(Evidence(SOURCE), price=price, regular_price=regular_price)
    return variant.found_in(holders[0][""], next((name for name in holders[0][""] if _plain_key(name) == key), ""))


def _amount(key: str, written: object, currency: str | None) -> Decimal | None:
    """A key such as `centAmount` counts the currency's smallest unit."""
    if "cent" not in key or currency in NO_DECIMALS:
        return clean_amount(written, currency)
    amount = from_cents(written, currency)
    return amount.scaleb(-1) if amount and currency in THREE_DECIMALS else amount


def _price_in(data: Data, keys: tuple[str, ...]) -> tuple[str, Any, list[Data]]:
    """The key, the value, and the objects on the way to it, innermost first."""
    with_tax = filter(_WITH_TAX.search, data) if keys is _PRICES else ()
    for key in (*keys[:8], *with_tax, *keys[8:]):
        holders, value = [data], data.get(key)
        while isinstance(value, dict) and len(holders) < 5:
            holders.insert(0, _plain(value))
            names = (*filter(_PRESENT.search, holders[0]), *filter(_WITH_TAX.search, holders[0]), *_PRICES, *_AMOUNTS)
            key = next((name for name in names if _may_be_a_price(holders[0].get(name))), "")
            value = holders[0][key] if key else None
        if clean_amount(value):
            return key, value, holders
    return "", None, [data]


def _may_be_a_price(value: object) -> bool:
    return isinstance(value, dict) or clean_amount(value) is not None


def _plain(value: object) -> Data:
    """The object itself is under the empty key."""
    return {_plain_key(key): inner for key, inner in as_object(value).items()} | {"": as_object(value)}


def _plain_key(key: str) -> str:
    return key.lower().replace("_", "") or "_"


def _first(data: Data, keys: tuple[str, ...]) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)
