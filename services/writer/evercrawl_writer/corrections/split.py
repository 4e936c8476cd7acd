"""A user's split: undoes a merge, or gives a page or the runs since one run to an offer of their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise

from evercrawl_core.contracts.records.corrections import Split
from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.web.urls import digest
from evercrawl_store.documents import Document, rfc3339
from evercrawl_store.offers import SOURCE, source_url
from evercrawl_writer.corrections.revision import RefusedError, Revision, as_observed, make_latest, save_revised
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import MERGED, KnownOffer, Memory, description_of, order_in
from evercrawl_writer.offers.places import Place

_NAMING = ("url", "name", "sku", "gtin", "options")


@dataclass(frozen=True)
class _Cut:
    """What goes to the other offer."""

    takes_row: Callable[[Document], bool]
    takes_place: Callable[[Place], bool]


async def completed(repository: OfferRepository, order: Split) -> Split:
    """Where an order does not say: at the last merge, else the last rename or move, else the one other page."""
    if order.merged_id or order.run_id or order.url:
        return order
    async with repository.opened(order.site, [order.offer_id]) as offers:
        offer = _the_offer(order, offers)
        if offer.memory.merged:
            return replace(order, merged_id=offer.memory.merged[-1])
        rows = sorted((await Revision.of(repository.store, offer)).rows.values(), key=order_in)
    for earlier, later in reversed(list(pairwise(rows))):
        if any(earlier[name] != later[name] for name in _NAMING):
            return replace(order, run_id=later["run_id"])
    others = [place.clues.url for place in offer.memory.places if not place.is_left and place is not offer.home]
    if len(others) != 1:
        pages = f", or one of these pages with --url: {' '.join(others)}" if others else ""
        raise RefusedError(f"{offer.id} was never merged, renamed or moved. Name a run with --run{pages}.")
    return replace(order, url=others[0])


async def split(repository: OfferRepository, order: Split) -> str:
    """Returns the id of the offer that was split off."""
    other_id = order.merged_id or digest(order.offer_id, order.id)
    async with repository.opened(order.site, [order.offer_id, other_id]) as offers:
        offer = _the_offer(order, offers)
        if other_id in offer.memory.apart_from:
            return other_id
        other = next((one for one in offers if one.id == other_id), None)
        other = other or KnownOffer(offer.row | {"offer_id": other_id}, Memory(is_withdrawn=True))
        ours, theirs = [await Revision.of(repository.store, one) for one in (offer, other)]
        cut, template = _cut(order, ours, theirs), as_observed(offer.row)
        _divide_the_rows(ours, theirs, cut)
        offer.will_change_clues()
        other.will_change_clues()
        other.memory.places = [replace(place, origin=None) for place in offer.memory.places if cut.takes_place(place)]
        offer.memory.places = [place for place in offer.memory.places if not cut.takes_place(place)]
        offer.memory.merged = [one for one in offer.memory.merged if one != other_id]
        other.memory.misses, other.memory.merged_into = dict(offer.memory.misses), None
        other.row = {name: value for name, value in other.row.items() if name != "merged_into"}
        other.flag(MERGED, is_set=False)
        delisted_at = offer.row["delisted_at"]
        for revision, partner in ((theirs, offer), (ours, other)):
            revision.offer.memory.apart_from.append(partner.id)
            _settle(revision, template, order, delisted_at)
        for one in (offer, other):
            if repository.outbox and one.is_listed and one.home.seed_id:
                role = PageRole(order.site, one.home.seed_id, one.home.run_id, one.home.requested_url)
                await repository.outbox.send(Topic.FRONTIER, role)
        await save_revised(repository, other, offer)
    return other_id


def _the_offer(order: Split, offers: list[KnownOffer]) -> KnownOffer:
    offer = next((one for one in offers if one.id == order.offer_id), None)
    if offer and offer.memory.merged_into:
        raise RefusedError(f"{offer.id} was merged into {offer.memory.merged_into}. Split that one.")
    if offer is None or offer.memory.is_withdrawn:
        raise RefusedError(f"{order.site} has no offer {order.offer_id}.")
    return offer


def _cut(order: Split, ours: Revision, theirs: Revision) -> _Cut:
    offer = ours.offer
    if order.merged_id:
        if order.merged_id not in offer.memory.merged:
            raise RefusedError(f"{order.merged_id} was not merged into {offer.id}.")
        return _Cut(
            lambda row: row.get(SOURCE, {}).get("origin") == order.merged_id,
            lambda place: place.origin == order.merged_id,
        )
    if url := order.url:
        pages = [place for place in offer.memory.places if place.clues.is_on(url, place.clues.market, [])]
        if not pages or len(pages) == len(offer.memory.places):
            known = " ".join(sorted({place.clues.url for place in offer.memory.places}))
            raise RefusedError(f"{offer.id} must have that page and another. It has: {known}")
        return _Cut(lambda row: source_url(row) in {place.clues.url for place in pages}, pages.__contains__)
    first = (theirs.rows | ours.rows).get(order.run_id or "")  # a crash may have moved it
    if first is None or first is min(ours.rows.values(), key=order_in):
        raise RefusedError(f"{offer.id} must have been seen in run {order.run_id}, and in an earlier one.")
    return _Cut(lambda row: order_in(row) >= order_in(first), lambda place: not place.is_left)


def _divide_the_rows(ours: Revision, theirs: Revision, cut: _Cut) -> None:
    other_id = theirs.offer.id
    for run_id, row in list(ours.rows.items()):
        source = row.get(SOURCE, {})
        if cut.takes_row(row):
            ours.put(run_id, None)
            own_words = (
                description_of(place) if (place := _place_of(ours.offer, row)) and row["url"] != source_url(row) else {}
            )
            theirs.put(run_id, row | own_words | {"offer_id": other_id, SOURCE: source | {"origin": None}})
        elif hidden := source.get("hides", {}).get(other_id):
            ours.put(run_id, row | {SOURCE: source | {"hides": source["hides"] | {other_id: None}}})
            theirs.put(run_id, hidden)


def _place_of(offer: KnownOffer, row: Document) -> Place | None:
    return next((place for place in offer.memory.places if place.clues.url == source_url(row)), None)


def _settle(revision: Revision, template: Document, order: Split, delisted_at: str | None) -> None:
    """An offer that is left with no page is delisted, and one with no row gets what its page last said."""
    offer = revision.offer
    places = offer.memory.places
    context = ChangeContext(template["run_id"], order.at, "split", salt=order.id)
    present = [place for place in places if not place.is_left]
    for place in places:
        place.is_pinned = place.is_pinned and bool(offer.memory.merged)
    best = min(present, key=lambda place: place.lead_rank, default=None)
    if (
        best
        and best.run_id not in revision.rows
        and not any(order_in(row) >= best.order for row in revision.rows.values())
    ):
        revision.put(best.run_id, _row_from(best, template, offer.id))
    if not revision.rows:
        raise RefusedError(
            f"{order.offer_id} cannot be split there: the history of one side was purged or has expired."
        )
    newest = max(revision.rows.values(), key=order_in)
    offer.memory.previous = None
    make_latest(offer, newest, context, delisted_at if present else delisted_at or rfc3339(order.at))
    offer.lead.is_left = not present


def _row_from(place: Place, template: Document, offer_id: str) -> Document:
    clues, at = place.clues, datetime.fromtimestamp(place.stamp / 1e6, UTC)
    described = {name: getattr(clues, name) for name in ("url", "name", "brand", "sku", "gtin", "options", "market")}
    price: Document = {
        "price": place.price and f"{place.price:f}",
        "currency": place.currency,
        "availability": place.availability,
    }
    if price["price"] != template["price"]:
        price |= {"regular_price": None, "unit_price": None, "conditional_prices": [], "price_evidence": None}
    source = {"order": list(place.order), "variant_id": clues.variant_id, "known_as": clues.known_as}
    return (
        template
        | described
        | price
        | {"offer_id": offer_id, "run_id": place.run_id, "fetched_at": rfc3339(at), SOURCE: source}
    )
