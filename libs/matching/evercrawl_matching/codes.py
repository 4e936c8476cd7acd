"""The codes that name a product in every shop: its GTIN, and its brand with its MPN."""

import re
import unicodedata

from evercrawl_core.web.barcodes import gtin_14
from evercrawl_matching.items import Item

SHORTEST_MPN = 4
LONGEST_FIELD = 100

# Numbers that a shop or a company gives out for itself, and coupons. Each pattern is of the 14 digits.
_RESTRICTED_GTIN = re.compile(r"[0-9](?:2|02|04|05|98[0-4]|99)|000000[02]|9")
_MADE_UP_GTIN = re.compile(r"0*(?:([0-9])\1*|1234567(?:8(?:9(?:0(?:12?3?)?)?)?)?)[0-9]")
_NO_VALUE = frozenset(
    """na nan none null nil undefined unknown default other others various misc tbd tba test sample notapplicable
    doesnotapply notavailable notspecified unspecified nichtzutreffend keine keineangabe unbekannt sonstige
    nonapplicable nesappliquepas inconnu noaplica noaplicable desconocido nonapplicabile nvt nietvantoepassing brak
    niedotyczy нет לאידוע כללי なし 不明""".split()
)
_NO_BRAND = _NO_VALUE | frozenset(
    """brand nobrand noname unbranded unbrandedgeneric generic generico generique generisch markenlos ohnemarke
    sansmarque sinmarca senzamarca semmarca merkloos bezmarki oem безбренда ノーブランド""".split()
)
_NO_MPN = _NO_VALUE | frozenset("mpn sku nompn model 1234 12345 123456 1234567 12345678 123456789 1234567890".split())
_COMPANY_WORDS = frozenset(
    "inc incorporated ltd limited llc gmbh ag kg co corp corporation company sa srl spa bv ab plc electronics".split()
)


def shared_keys(item: Item) -> list[str]:
    """The keys under which offers of different shops are the same product."""
    gtin, brand, mpn = public_gtin(item.gtin), plain_brand(item.brand), plain_mpn(item.mpn)
    return ([f"gtin {gtin}"] if gtin else []) + ([f"mpn {brand} {mpn}"] if brand and mpn else [])


def public_gtin(text: str | None) -> str | None:
    """The 14 digits of a valid GTIN that means the same in every shop."""
    gtin = gtin_14(text[:LONGEST_FIELD]) if text else None
    return None if not gtin or _RESTRICTED_GTIN.match(gtin) or _MADE_UP_GTIN.fullmatch(gtin) else gtin


def plain_brand(text: str | None) -> str | None:
    """One spelling for "L'Oréal S.A." and "LOREAL". None for "Unbranded"."""
    if not text:
        return None
    words = _words(text.replace(".", ""))
    while len(words) > 1 and words[-1] in _COMPANY_WORDS:
        words.pop()
    brand = "".join(words)
    return brand if brand and brand not in _NO_BRAND else None


def plain_mpn(text: str | None) -> str | None:
    """One spelling for "WH-1000XM5/B" and "wh1000xm5b". None for "Does not apply", and for what is too short."""
    if not text:
        return None
    mpn = "".join(_words(text.replace("+", "plus")))
    return mpn if len(mpn) >= SHORTEST_MPN and len(set(mpn)) > 1 and mpn not in _NO_MPN else None


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text[:LONGEST_FIELD]).casefold()
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters)))
