"""Small shops on two days, each with the changes that a buyer would see. A change reads `price 40→32`."""

import json
from dataclasses import dataclass

from support.markup import ld, shop_page
from support.shop import Reply, page, redirect, with_index

GTINS = ("4006381333931", "5012345678900")
FILLER = {
    f"/filler/{name}": ld({"@type": "Product", "name": name, "offers": {"price": "1"}}) for name in ("Peg", "Hook")
}


@dataclass
class Case:
    first: dict
    second: dict
    changes: list
    on_sale: dict  # by path, the prices at the end
    unlinked: tuple = ()  # on the second day


def item(price, name="Steel kettle", *, currency="EUR", stock="InStock", seller=None, head="", lang="en", **more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency, "availability": stock, "seller": seller}
    product = {"@type": "Product", "name": name, "offers": offer, **more}
    return f'<html lang="{lang}"><head>{head}{ld(product)}</head></html>'


def listing(*offers, name="Tee", **more):
    """Each offer is its price and its other fields."""
    offers = [{"@type": "Offer", "price": price, "priceCurrency": "EUR"} | fields for price, fields in offers]
    return ld({"@type": "Product", "name": name, "offers": offers, **more})


def group(*variants):
    members = [
        {"@type": "Product", "offers": {"price": price, "priceCurrency": "EUR"}} | more for price, more in variants
    ]
    return ld({"@type": "ProductGroup", "name": "Tee", "hasVariant": members})


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def hreflang(*paths):
    return "".join(f'<link rel="alternate" hreflang="l{number}" href="{path}">' for number, path in enumerate(paths))


def shopify(*variants):
    listed = [
        {"id": key, "title": title, "option1": title, "price": cents, "available": True}
        for key, title, cents in variants
    ]
    product = {"id": 1, "title": "Tee", "handle": "tee", "options": ["Size"], "variants": listed}
    return f'<script type="application/json">{json.dumps(product)}</script>'


def magento(*variants):
    options = [{"label": label, "products": [key]} for key, label, _ in variants]
    config = {
        "attributes": {"1": {"label": "Size", "options": options}},
        "optionPrices": {key: {"finalPrice": {"amount": price}} for key, _, price in variants},
    }
    script = f'<script type="text/x-magento-init">{json.dumps({"jsonConfig": config})}</script>'
    return shop_page(f"<p>{variants[0][2]},00 €</p>", script, name="Tee")


def chooser(price, selected):
    options = "".join(f'<option value="{size}"{" selected" * (size == selected)}>{size}</option>' for size in "SML")
    return shop_page(f'<p>{price},00 €</p><select name="size">{options}</select>', name="Tee")


def swatches(price, selected):
    spans = "".join(f'<span role="radio" aria-checked="{str(size == selected).lower()}">{size}</span>' for size in "SL")
    return shop_page(f'<p>{price},00 €</p><div role="radiogroup" aria-label="Size">{spans}</div>', name="Tee")


def unchanged(routes, on_sale):
    return Case(routes, dict(reversed(routes.items())), [], on_sale)


def edited(before, after, *changes, price=None):
    """One page. `price` is what it has in the end, where no change says so."""
    told = [change.rpartition("→")[2] for change in changes if change.startswith(("price", "new"))]
    return Case({"/p/kettle": before}, {"/p/kettle": after}, list(changes), {"/p/kettle": told or [price]})


def apart(one, other, prices=("40", "40")):
    return unchanged({"/p/one": one, "/p/other": other}, {"/p/one": [prices[0]], "/p/other": [prices[1]]})


def copied(own, copies):
    """All of its pages are cut from 40 to 36. `copies` has the fields of each."""
    days = ({path: item(price, **more) for path, more in copies.items()} for price in ("40", "36"))
    return Case(*days, ["price 40→36"], {own: ["36"]})


def moved(before, after, *changes, how=301):
    old = {"/p/kettle": redirect("/p/new", how)} if how else {}
    told = [change.rpartition("→")[2] for change in changes if change.startswith(("price", "new"))]
    return Case(
        {"/p/kettle": before}, old | {"/p/new": after}, list(changes), {"/p/new": told or ["40"]}, ("/p/kettle",)
    )


def gone(answer, beside):
    routes = {"/p/kettle": answer} if answer else {}
    return Case({"/p/kettle": item("40"), **beside}, routes | beside, ["delisted 40→"], {}, ("/p/kettle",))


REPLACED = ("delisted 40→", "new →55")
FORMS = ("/p/kettle/reviews/add/", "/p/kettle?action=write-review", "/bewertung/kettle", "/p/kettle/tuletaja")
CASES = {
    "two currencies": unchanged(
        {"/p/kettle": item("40", sku="K-1"), "/en-us/p/kettle": item("47", sku="K-1", currency="USD")},
        {"/p/kettle": ["40"], "/en-us/p/kettle": ["47"]},
    ),
    "two currencies at one amount": apart(item("40", sku="K-1"), item("40", sku="K-1", currency="CHF")),
    "two regions in one currency": unchanged(
        {"/de/kettle": item("40", sku="K-1"), "/at/kettle": item("42", sku="K-1")},
        {"/de/kettle": ["40"], "/at/kettle": ["42"]},
    ),
    "two currencies on one page": edited(
        listing(("40", {}), ("47", {"priceCurrency": "USD"})),
        listing(("45", {"priceCurrency": "USD"}), ("39", {})),
        "price 40→39",
        "price 47→45",
    ),
    "one code, other GTINs": apart(
        *(
            item(price, "Single malt 70 cl", sku="MALT", gtin=gtin)
            for price, gtin in zip(("48", "95"), GTINS, strict=True)
        ),
        ("48", "95"),
    ),
    "one code and price, other GTINs": apart(*(item("40", sku="MALT", gtin=gtin) for gtin in GTINS)),
    "one code and price, other brands": apart(*(item("40", sku="K-1", brand=brand) for brand in ("Acme", "Bolt"))),
    "one code and price, other sellers": apart(*(item("40", sku="K-1", seller=name) for name in ("Ann", "Bob"))),
    "one code and price, new and used": apart(item("40", sku="K-1"), item("40", sku="K-1", itemCondition="Used")),
    "one careless code and price, other names": apart(item("40", "Red mug", sku="1"), item("40", "Blue mug", sku="1")),
    "one name and price, no code": apart(item("40"), item("40")),
    "a careless canonical link": apart(item("40", head=canonical("/")), item("40", "Oak shelf", head=canonical("/"))),
    "a print is no form": unchanged(
        {"/print/sunset": item("20", "Sunset"), "/canvas/sunset": item("80", "Sunset")},
        {"/print/sunset": ["20"], "/canvas/sunset": ["80"]},
    ),
    **{
        f"variants change places, by {link}": Case(
            {"/p/tee": listing(("30", {"url": link.format(11)}), ("45", {"url": link.format(12)}))},
            {"/p/tee": listing(("45", {"url": link.format(12)}), ("29", {"url": link.format(11)}))},
            ["price 30→29"],
            {"/p/tee": ["29", "45"]},
        )
        for link in ("/p/tee?variant={}", "/p/tee#v{}", "/p/tee?option={}")
    },
    "variants with no clue change places": Case(
        {"/p/tee": listing(("30", {}), ("45", {}))},
        {"/p/tee": listing(("45", {}), ("30", {}))},
        [],
        {"/p/tee": ["30", "45"]},
    ),
    "sellers change places and prices": edited(
        listing(("30", {"seller": "Ann"}), ("45", {"seller": "Bob"})),
        listing(("30", {"seller": "Bob"}), ("45", {"seller": "Ann"})),
        "price 30→45",
        "price 45→30",
    ),
    "renamed": edited(item("40", sku="K-1"), item("32", "Steel kettle - Winter sale", sku="K-1"), "price 40→32"),
    "renamed wholly": edited(item("40", sku="K-1"), item("32", "Wasserkocher", sku="K-1"), "price 40→32"),
    "renamed with no code": edited(item("20", "Polo"), item("16", "Polo Shirt"), "price 20→16"),
    "renamed to a compound": edited(item("40", "Wasserkocher"), item("32", "Stahlwasserkocher"), "price 40→32"),
    "its seller respelt": edited(item("40", seller="Ann"), item("32", seller="Ann GmbH"), "price 40→32"),
    "a kindred seller": edited(item("40", seller="Ann"), item("55", seller="Ann Warehouse"), *REPLACED),
    "renamed in Japanese": edited(item("40", "電気ケトル"), item("32", "【セール】電気ケトル"), "price 40→32"),
    "another discount in its name": edited(item("40", "Kettle -20%"), item("35", "Kettle -30%"), "price 40→35"),
    "its brand respelt": edited(item("40", brand="ACME"), item("32", brand="Acme GmbH"), "price 40→32"),
    "its SKU dropped": edited(item("40", sku="K-1"), item("40"), price="40"),
    "its SKU added": edited(item("40"), item("36", sku="K-1"), "price 40→36"),
    "its SKU replaced": edited(item("40", sku="1734"), item("36", sku="KET-STEEL"), "price 40→36"),
    "its GTIN padded": edited(item("40", gtin=GTINS[0]), item("36", gtin=f"0{GTINS[0]}"), "price 40→36"),
    "its page given to another product": edited(item("40", sku="K-1"), item("55", "Garden hose", sku="H-9"), *REPLACED),
    "the same, with no codes": edited(item("40"), item("55", "Garden hose"), *REPLACED),
    "the same, by its GTIN": edited(item("40", gtin=GTINS[0]), item("55", gtin=GTINS[1]), *REPLACED),
    "the same, by its model": edited(item("40", "Phone 14"), item("55", "Phone 15"), *REPLACED),
    "moved with no code": moved(item("40"), item("36"), "price 40→36"),
    "moved and renamed": moved(item("40"), item("36", "Steel kettle, new design"), "price 40→36", how=308),
    "moved for now": moved(item("40"), item("40"), how=302),
    "moved with no redirect": moved(item("40", sku="K-1"), item("36", sku="K-1"), "price 40→36", how=None),
    "moved with no redirect or code": moved(item("40"), item("40"), how=None),
    "redirected to its successor": moved(
        item("40", "Kettle One", sku="K-1"), item("55", "Kettle Two", sku="K-2"), *REPLACED
    ),
    "redirected to a dearer model": moved(item("40", "Phone 15"), item("55", "Phone 15 Pro"), *REPLACED),
    "redirected to another colour": moved(item("40", "Steel kettle red"), item("55", "Steel kettle blue"), *REPLACED),
    "its code used again": moved(item("40", sku="K-1"), item("55", "Garden hose", sku="K-1"), *REPLACED, how=None),
    "two products swap pages": Case(
        {"/1": item("40", sku="K-1"), "/2": item("55", "Garden hose", sku="H-9")},
        {"/2": item("36", sku="K-1"), "/1": item("55", "Garden hose", sku="H-9")},
        ["price 40→36"],
        {"/2": ["36"], "/1": ["55"]},
    ),
    "Shopify's only variant gets a sibling": Case(
        {"/products/tee": shopify((11, "Default Title", 2000))},
        {"/products/tee": shopify((12, "Large", 2000), (11, "Small", 2000))},
        ["new →20.00"],
        {"/products/tee": ["20.00", "20.00"]},
    ),
    "a plain product gets sizes": Case(
        {"/p/tee": item("20", "Tee", stock=None)},
        {"/p/tee": group(("24", {"size": "L"}), ("20", {"size": "S"}))},
        ["new →24"],
        {"/p/tee": ["20", "24"]},
    ),
    "an option respelt": edited(
        group(("20", {"size": "S", "sku": "T-1"}), ("24", {"size": "L", "sku": "T-2"})),
        group(("19", {"size": "36", "sku": "T-1"}), ("23", {"size": "42", "sku": "T-2"})),
        "price 20→19",
        "price 24→23",
    ),
    "Magento leaves out its first variant": Case(
        {"/tee.html": magento(("1", "S", 20), ("2", "M", 22), ("3", "L", 24))},
        {"/tee.html": magento(("2", "M", 22), ("3", "L", 24))},
        ["delisted 20→"],
        {"/tee.html": ["22", "24"]},
    ),
    "another variant is listed first": Case(
        {"/p/tee": group(("20", {"size": "S"}), ("24", {"size": "L"}))},
        {"/p/tee": group(("24", {"size": "L"}), ("20", {"size": "S"}))},
        [],
        {"/p/tee": ["20", "24"]},
    ),
    "markup has another default variant": edited(item("40", sku="TEE-S"), item("55", sku="TEE-XL"), *REPLACED),
    "the form has another default variant": Case(
        {"/p/tee": chooser(20, "S")}, {"/p/tee": chooser(24, "L")}, ["new →24.00"], {"/p/tee": ["20.00", "24.00"]}
    ),
    "another swatch is chosen": Case(
        {"/p/tee": swatches(20, "S")}, {"/p/tee": swatches(24, "L")}, ["new →24.00"], {"/p/tee": ["20.00", "24.00"]}
    ),
    "PrestaShop has another default combination": edited(
        listing(("40", {"url": "/1-1-mug.html#/1-size-s"}), sku="demo"),
        listing(("55", {"url": "/1-2-mug.html#/2-size-m"}), sku="demo"),
        *REPLACED,
    ),
    "an option tells its stock": Case(
        {"/p/tee": group(("20", {"size": "250 g"}), ("24", {"size": "500 g"}))},
        {"/p/tee": group(("20", {"size": "250 g (3 left)"}), ("23", {"size": "500 g - sold out"}))},
        ["price 24→23"],
        {"/p/tee": ["20", "23"]},
    ),
    "a variant's own URL gets a price of its own": Case(
        {"/tee": item("40", sku="T-1"), "/tee?dwvar_color=2": item("40", sku="T-1")},
        {"/tee": item("40", sku="T-1"), "/tee?dwvar_color=2": item("30", sku="T-1")},
        ["new →30"],
        {"/tee": ["40"], "/tee?dwvar_color=2": ["30"]},
    ),
    "another region gets a price of its own": Case(
        {"/de/k": item("40", sku="K-1", lang="de"), "/de-at/k": item("40", sku="K-1", lang="de-AT")},
        {"/de/k": item("40", sku="K-1", lang="de"), "/de-at/k": item("30", sku="K-1", lang="de-AT")},
        ["new →30"],
        {"/de/k": ["40"], "/de-at/k": ["30"]},
    ),
    "the form's default variant is cut": edited(chooser(20, "S"), chooser(18, "S"), "price 20.00→18.00"),
    "its currency and stock become known": edited(item("40", currency=None, stock=None), item("40"), price="40"),
    "its currency and stock are no longer told": edited(item("40"), item("40", currency=None, stock=None), price="40"),
    "a canonical link": copied(
        "/en/product/phone",
        {path: {"head": canonical("/en/product/phone")} for path in ("/index.php?product_id=40", "/en/product/phone")},
    ),
    "under categories": copied("/p/kettle", {key: {} for key in ("/p/sale/kettle", "/p/kettle?ref=home", "/p/kettle")}),
    "in three languages": copied(
        "/en/p/kettle",
        {
            f"/{lang}/p/kettle": {"name": name}
            for lang, name in (("de", "Kessel"), ("en", "Kettle"), ("fr", "Bouilloire"))
        },
    ),
    "in two languages, by code": copied(
        "/kettle", {"/de/kessel": {"name": "Kessel", "sku": "K-1"}, "/kettle": {"sku": "K-1"}}
    ),
    "in two languages, by hreflang": copied(
        "/kettle",
        {
            "/wasserkocher": {"name": "Kessel", "lang": "de", "head": hreflang("/kettle", "/wasserkocher")},
            "/kettle": {"head": hreflang("/kettle", "/wasserkocher")},
        },
    ),
    "with forms": copied("/p/kettle", {key: {} for key in (*FORMS, "/p/kettle")}),
    "with a form under its own heading": copied(
        "/p/kettle", {"/p/kettle/review": {"name": "Your review of Steel kettle", "stock": None}, "/p/kettle": {}}
    ),
    "a translation gets a price of its own": Case(
        {"/p/kettle": item("40", sku="K-1"), "/de/p/kettle": item("40", "Kessel", sku="K-1")},
        {"/p/kettle": item("36", sku="K-1"), "/de/p/kettle": item("40", "Kessel", sku="K-1")},
        ["price 40→36", "new →40"],
        {"/p/kettle": ["36"], "/de/p/kettle": ["40"]},
    ),
    "only its translation is left": Case(
        {"/p/kettle": item("40", sku="K-1"), "/de/p/kettle": item("40", "Kessel", sku="K-1")},
        {"/de/p/kettle": item("36", "Kessel", sku="K-1")},
        ["price 40→36"],
        {"/de/p/kettle": ["36"]},
    ),
    "only its form is left": gone(None, {FORMS[0]: item("40")}),
    "gone beside a forbidden page": gone(None, {"/private": Reply("No", 403)}),
    "gone beside an account page": gone(Reply(status=410), {"/my-account": redirect("/login")}),
    "gone beside a broken page": gone(None, {"/loop": redirect("/loop")}),
    "redirected to its category": gone(redirect("/c/kettles", 301), {"/c/kettles": page()}),
    "redirected to another product": gone(redirect("/filler/Peg", 301), {}),
}


def first_day(case):
    return with_index(case.first | FILLER)


def second_day(case):
    routes = case.second | FILLER
    return {"/": page(*(path for path in routes if path not in case.unlinked)), **routes}


def in_words(changes):
    def value(change, side):
        return (change[side] or {}).get("availability" if change["kind"] == "stock" else "price") or ""

    return sorted(f"{change['kind']} {value(change, 'old')}→{value(change, 'new')}" for change in changes)


def by_path(rows):
    found = {}
    for row in sorted(rows, key=lambda row: row["price"] or ""):
        found.setdefault("/" + row["url"].split("/", 3)[3], []).append(row["price"])
    return {path: prices for path, prices in found.items() if path not in FILLER}


def expected(case):
    return sorted(case.changes), {path: sorted(prices) for path, prices in case.on_sale.items()}
