"""What the commands and the API show of the catalogue and its matches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import islice

from evercrawl_core.catalog.comparing import Exchange
from evercrawl_store.documents import Document
from evercrawl_store.matches import MatchStatus
from evercrawl_store.name_journal import Changed, Followed
from evercrawl_store.store import Store

READ_AT_ONCE = 100


def exchange_of(store: Store, more_rates: Mapping[str, Decimal], remembered: Followed[str] | None = None) -> Exchange:
    """A caller that asks again and again has the sites that are left out `remembered`."""
    left_out = (remembered or Followed()).current(store.catalog.left_out_journal, store.catalog.left_out_sites)
    replaced = {"/".join(reversed(pair.split("/"))) for pair in more_rates}
    stored = {pair: rate for pair, rate in store.catalog.rates().items() if pair not in replaced}
    return Exchange(stored | dict(more_rates), store.catalog.currencies(), left_out)


def with_offers(store: Store, products: Iterable[Document]) -> Iterator[tuple[Document, list[Document], int]]:
    """Each product, the offers that are matched to it, and how many wait for review."""
    remaining = iter(products)
    while batch := {product["id"]: product for product in islice(remaining, READ_AT_ONCE)}:
        pairs = [
            pair
            for pair in store.matches.of_products(batch)
            if pair["status"] != MatchStatus.REJECTED and pair["site"] != batch[pair["id"]]["site"]
        ]
        rows = store.offers.named_in_any_site((pair["site"], pair["offer_id"]) for pair in pairs)
        offers = {(row["site"], row["offer_id"]): row for row in rows if not row["delisted_at"]}
        found = defaultdict[tuple[str, str], list[Document]](list)
        for pair in pairs:
            found[pair["id"], pair["status"]] += filter(None, [offers.get((pair["site"], pair["offer_id"]))])
        for key, product in batch.items():
            yield product, found[key, MatchStatus.MATCHED], len(found[key, MatchStatus.REVIEW])


def matches_of_site(store: Store, site: str, statuses: Collection[str]) -> Iterator[tuple[str, list[Document]]]:
    """By offer. It leaves out delisted offers and removed products."""
    remaining = store.matches.of_site(site)
    while batch := list(islice(remaining, READ_AT_ONCE)):
        wanted = {
            offer_id: {one: pair for one, pair in answers.by_product().items() if pair["status"] in statuses}
            for offer_id, answers in batch
        }
        offers = {row["offer_id"]: row for row in store.offers.named(site, filter(wanted.get, wanted))}
        products = {row["id"]: row for row in store.catalog.named({one for pairs in wanted.values() for one in pairs})}
        for offer_id, pairs in wanted.items():
            offer = offers.get(offer_id)
            shown = [one for one in pairs if one in products] if offer and not offer["delisted_at"] else []
            yield offer_id, [match_row(products[one], offers[offer_id], pairs[one]) for one in shown]


def why_behind(store: Store, site: str | None = None, remembered: Followed[int] | None = None) -> str | None:
    """With that site, or with any. A caller that asks again and again has the sites' versions `remembered`."""

    def versions_of(sites: Changed) -> dict[str, int]:
        return dict.fromkeys(store.sites() if sites is None else sites, 0) | store.matches.site_versions(sites)

    if not (version := store.catalog.version()) or (site and not store.months_of(site)):
        return None
    versions = versions_of({site}) if site else (remembered or Followed()).current(store.site_journal, versions_of)
    if behind := [one for one, matched in versions.items() if matched < version]:
        others = f" and {len(behind) - 1} more" * (len(behind) > 1)
        return f"The matcher has yet to match {min(behind)}{others} against the latest catalogue."
    return None


def match_row(product: Document, offer: Document, pair: Document) -> Document:
    return {
        "id": product["id"],
        "offer_id": offer["offer_id"],
        **pair,
        "name": product["name"],
        "offer_name": offer["name"],
        **{name: offer[name] for name in ("site", "options", "url", "price", "currency")},
    }
