"""With no catalogue: compares the offers of different shops that share a GTIN, or a brand and an MPN."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from evercrawl_core.catalog.comparing import Exchange, Row
from evercrawl_core.catalog.products import product_of_offer
from evercrawl_matching.codes import shared_keys
from evercrawl_matching.items import Item
from evercrawl_matching.price_comparison import comparison_of
from evercrawl_matching.products import item_of

GROUPS_AT_ONCE = 1000
_UNUSED = ("specifications", "conditional_prices", "price_evidence", "image", "unit_price")
_SEVERAL = ""


def side_by_side(read_offers: Callable[[], Iterable[Row]], exchange: Exchange) -> Iterator[Row]:
    """By id. The offers are read twice, so that only those with a shared code are held."""
    sites: dict[str, str] = {}
    gtins: dict[str, str] = {}  # by MPN, where it has just one
    for offer, keys in _coded(read_offers()):
        for key in keys:
            sites[key] = offer["site"] if sites.get(key, offer["site"]) == offer["site"] else _SEVERAL
        if len(keys) == 2:
            gtins[keys[1]] = keys[0] if gtins.get(keys[1], keys[0]) == keys[0] else _SEVERAL
    shared = {key for key, site in sites.items() if site == _SEVERAL}
    shared |= {gtin for mpn, gtin in gtins.items() if mpn in shared}
    groups = defaultdict[str, list[Row]](list)
    for offer, keys in _coded(read_offers()):
        if (key := gtins.get(keys[0]) or keys[0]) in shared:
            groups[_id_of(key)].append({name: value for name, value in offer.items() if name not in _UNUSED})
    ids = sorted(key for key, offers in groups.items() if len({offer["site"] for offer in offers}) > 1)
    for start in range(0, len(ids), GROUPS_AT_ONCE):
        yield from _compared({key: groups.pop(key) for key in ids[start : start + GROUPS_AT_ONCE]}, exchange)


def group_ids(offer: Row) -> list[str]:
    """Those of the groups that it could be in."""
    return [_id_of(key) for _, keys in _coded([offer]) for key in keys]


def _compared(groups: dict[str, list[Row]], exchange: Exchange) -> Iterator[dict[str, Any]]:
    """A six-pack may carry the barcode of one can, so each offer is matched against the plainest of its group."""
    from evercrawl_matching.catalog import Catalog

    plainest = {key: min(offers, key=_plainness) for key, offers in groups.items()}
    catalog = Catalog([replace(_item(offer), id=key) for key, offer in plainest.items()])
    shortlists = iter(catalog.shortlists([_item(offer) for offers in groups.values() for offer in offers]))
    for key, offers in groups.items():
        doubtful = {
            offer["offer_id"]
            for offer, shortlist in zip(offers, shortlists, strict=False)
            if not any(one.product_id == key and not one.is_doubtful for one in shortlist)
            and offer is not plainest[key]
            and offer["condition"] in (None, "new")
        }
        currencies = Counter(sorted(offer["currency"] for offer in offers if offer["currency"]))
        currency = max(currencies, key=currencies.__getitem__, default=None)
        product = {**plainest[key], "id": key, "price": None, "currency": currency, "condition": None}
        yield comparison_of(product, offers, 0, exchange, doubtful)


def _coded(offers: Iterable[Row]) -> Iterator[tuple[Row, list[str]]]:
    for offer in offers:
        if not offer["delisted_at"] and (offer["gtin"] or offer["mpn"]) and (keys := shared_keys(_item(offer))):
            yield offer, keys


def _item(offer: Row) -> Item:
    return item_of(product_of_offer(offer))


def _plainness(offer: Row) -> tuple[object, ...]:
    is_new, count = offer["condition"] in (None, "new"), (offer["quantity"] or {}).get("count", 1)
    return not is_new, count, not offer["mpn"], not offer["name"], len(offer["name"] or ""), offer["offer_id"]


def _id_of(key: str) -> str:
    """A GTIN with its usual 13 digits, or the brand and the MPN."""
    kind, _, code = key.partition(" ")
    return code.removeprefix("0") if kind == "gtin" else code
