"""A user's merge: one offer takes the history and the pages of another, whatever they show from now on."""

from evercrawl_core.contracts.records.corrections import Merge
from evercrawl_store.documents import rfc3339
from evercrawl_store.offers import SOURCE
from evercrawl_writer.corrections.revision import RefusedError, Revision, save_revised
from evercrawl_writer.identity.merging import absorb, retire
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext


async def merge(repository: OfferRepository, order: Merge) -> None:
    if order.offer_id == order.other_id:
        raise RefusedError("These are one offer already.")
    async with repository.opened(order.site, [order.offer_id, order.other_id]) as offers:
        found, at = {offer.id: offer for offer in offers}, str(rfc3339(order.at))
        for offer_id in (order.offer_id, order.other_id):
            if (offer := found.get(offer_id)) is None or (offer.memory.is_withdrawn and not offer.memory.merged_into):
                raise RefusedError(f"{order.site} has no offer {offer_id}.")
            if offer.memory.merged_into not in (None, order.offer_id):
                raise RefusedError(f"{offer_id} was merged into {offer.memory.merged_into}. Name that one.")
        kept, other = found[order.offer_id], found[order.other_id]
        ours, theirs = [await Revision.of(repository.store, offer) for offer in (kept, other)]
        for run_id, row in list(theirs.rows.items()):
            own = ours.rows.get(run_id)
            if own is None:
                source = row.get(SOURCE, {}) | {"origin": other.id}
                ours.put(run_id, row | {"offer_id": kept.id, SOURCE: source})
            elif own.get(SOURCE, {}).get("origin") != other.id:  # a history has one row a run, and a split needs both
                source = own.get(SOURCE, {})
                ours.put(run_id, own | {SOURCE: source | {"hides": source.get("hides", {}) | {other.id: row}}})
            theirs.put(run_id, None)
        if other.id not in kept.memory.merged:
            absorb(kept, other, at, ChangeContext(other.row["run_id"], order.at, "merged", salt=order.id))
        for place in kept.memory.places:
            place.is_pinned = True
        retire(other, kept, at)
        other.memory.is_withdrawn = True
        await save_revised(repository, kept, other)
