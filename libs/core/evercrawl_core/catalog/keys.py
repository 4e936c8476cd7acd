"""Finds which key of a row, or which column of a table, holds each field of a product."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from evercrawl_core.catalog.signs import currencies_of
from evercrawl_core.seeds.validation import excerpt

# Each field's names, the best first. Those between two commas are as good as each other, so a row may have only one.
_NAMES = {
    "id": "id, offerid, sku, variantsku, productid, itemid, variantid, sellersku, productsku, itemsku, skucode, "
    "productcode, itemcode, itemnumber, itemno, articlenumber, articleno, productnumber, stockcode, artikelnummer, "
    "artikelnr, artnr, reference, referencia, ref, code, codigo, codice",
    "name": "name, productname, title, producttitle, itemname, itemtitle, articlename, produktname, artikelname, "
    "bezeichnung, artikelbezeichnung, nom, designation, nombre, nome, naam, nazwa, titel, titre, titulo, product, "
    "item, produkt, produit, producto, produto, itemdescription, productdescription, description, descricao",
    "brand": "brand, brandname, brands, manufacturer, manufacturername, make, marke, hersteller, marque, marca, merk, "
    "marka, vendor",
    "gtin": "gtin, gtin14, gtin13, gtin12, gtin8, gtinupceanorisbn, ean, ean13, ean8, eancode, eannumber, eanupc, "
    "upcean, gtinean, eangtin, upc, upca, upccode, barcode, variantbarcode, barcodes, variantbarcodes, isbn, isbn13, "
    "isbn10, jan13, jancode, codebarres, codigodebarras",
    "mpn": "mpn, manufacturerpartnumber, manufacturerpartno, mfrpartnumber, mfrpartno, mfgpartnumber, partnumber, "
    "partno, googleshoppingmpn, herstellernummer, herstellerartikelnummer, modelnumber, modelno",
    "price": "price variantprice sellingprice salesprice ourprice myprice currentprice productprice itemprice preis "
    "verkaufspreis vk prix prixdevente precio preco prezzo prijs cena pris, regularprice retailprice, unitprice, "
    "listprice",
    "sale_price": "saleprice specialprice discountedprice",
    "sale_dates": "salepriceeffectivedate",
    "sale_start": "datesalepricestarts",
    "sale_end": "datesalepriceends",
    "currency": "currency, currencycode, pricecurrency, wahrung, waehrung, devise, moneda, moeda, valuta, waluta",
    "site": "site, shop",
    "condition": "condition, itemcondition, googleshoppingcondition, zustand",
    "options": "options",
    "color": "color, colour",
    "size": "size",
    "quantity": "quantity",
}
_RANKS = {
    name: (field, rank)
    for field, names in _NAMES.items()
    for rank, equals in enumerate(names.split(","))
    for name in equals.split()
}
_PRICES = ("price", "sale_price")
_TAKEN_IN_TURN = ("id", "gtin")  # where one column is empty, the next counts
_WORDS_ABOUT_A_PRICE = frozenset(
    "in inc incl including ex excl excluding vat tax gross net inkl mwst brutto ttc".split()
)


@dataclass(frozen=True)
class Keys:
    by_field: dict[str, tuple[str, ...]]
    price_sign: str | None  # of a heading such as "Price (EUR)"
    is_an_offer: bool  # a row of an export, which holds what a shop wrote


def plain_key(key: str) -> str:
    """One spelling for "Part Number", "part_number" and "g:partNumber"."""
    letters = unicodedata.normalize("NFKD", key[:200]).casefold().strip().removeprefix("g:")
    return re.sub(r"[\W_]", "", letters.replace("#", "number"))


@lru_cache(maxsize=1024)
def meaning_of(key: str) -> tuple[str, int, str | None] | None:
    """The field, how good a name for it this is, and the currency that the key names."""
    if (known := _RANKS.get(plain_key(key))) and known[0] not in _PRICES:
        return *known, None
    # Digits are left out: they are a year, or a rate of tax.
    words = re.findall(r"[A-Z]{0,2}\$|[^\W\d_]+|[^\w\s]", key[:200].removeprefix("g:"))
    sign = next(filter(currencies_of, words), None)
    rest = "".join(word for word in words if word != sign and word.casefold() not in _WORDS_ABOUT_A_PRICE)
    known = _RANKS.get(plain_key(rest))
    return (*known, sign) if known and known[0] in _PRICES else None


def keys_among(keys: tuple[str, ...]) -> Keys:
    """Raises ValueError where two keys have the same claim to a field."""
    return (_remembered if len(keys) <= 100 else _choose)(keys)


def _choose(keys: tuple[str, ...]) -> Keys:
    claims: dict[str, list[tuple[int, str, str | None]]] = defaultdict(list)
    for key in keys:
        if isinstance(key, str) and (meaning := meaning_of(key)):
            claims[meaning[0]].append((meaning[1], key, meaning[2]))
    for field, found in claims.items():
        found.sort(key=lambda claim: claim[0])
        if len(found) > 1 and found[0][0] == found[1][0]:
            both = f"{excerpt(found[0][1])} and {excerpt(found[1][1])}"
            raise ValueError(f"{field}: both {both} claim to be the {field}; remove one, or put old_ before its name")
        if field not in _TAKEN_IN_TURN:
            del found[1:]
    sign = next((claims[field][0][2] for field in _PRICES if field in claims), None)
    by_field = {field: tuple(key for _, key, _ in found) for field, found in claims.items()}
    return Keys(by_field, sign, any(plain_key(key) == "offerid" for key in by_field.get("id", ())))


_remembered = lru_cache(maxsize=64)(_choose)
