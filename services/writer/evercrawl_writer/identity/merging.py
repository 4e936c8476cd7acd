"""Makes one offer of two."""

from dataclasses import replace

from evercrawl_store.offers import SOURCE
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import MERGED, KnownOffer


def absorb(kept: KnownOffer, other: KnownOffer, at: str, context: ChangeContext | None = None) -> None:
    """`kept` goes on with the pages of both. Save it before `other`, which a replay can then finish."""
    kept.will_change_clues()
    is_behind = _is_behind(kept, other)
    for place in other.memory.places:
        kept.memory.places.append(own := replace(place, origin=place.origin or other.id, is_lead=False))
        if place.is_lead and is_behind:
            kept.follow(own)
    if is_behind:
        source = other.row.get(SOURCE, {}) | {"origin": other.id}
        emits_changes = kept.is_listed and other.is_listed  # a merge emits no `new` or `delisted`
        kept.memory.previous, kept.memory.first_run = None, None
        kept.memory.misses, kept.memory.silences = other.memory.misses, other.memory.silences
        kept.replace_row(other.row | {"offer_id": kept.id, SOURCE: source}, context if emits_changes else None)
    kept.memory.merged.append(other.id)
    kept.memory.apart_from = sorted({*kept.memory.apart_from, *other.memory.apart_from} - {kept.id, other.id})
    retire(other, kept, at)


def retire(other: KnownOffer, kept: KnownOffer, at: str) -> None:
    other.memory.merged_into = kept.id
    other.row = other.row | {"delisted_at": other.row["delisted_at"] or at, "merged_into": kept.id}
    other.flag(MERGED, is_set=True)


def unite(one: KnownOffer, other: KnownOffer, at: str) -> KnownOffer:
    """For two that the rule finds to be one. The fresher stays, or else the one on the product's own page."""
    is_a_tie = one.row["run_id"] == other.row["run_id"]
    keeps_other = other.home.rank < one.home.rank if is_a_tie else _is_behind(one, other)
    kept, gone = (other, one) if keeps_other else (one, other)
    absorb(kept, gone, at)
    return kept


def _is_behind(one: KnownOffer, other: KnownOffer) -> bool:
    if one.is_listed != other.is_listed:
        return other.is_listed
    if (is_a_form := one.home.clues.address.is_form) != other.home.clues.address.is_form:
        return is_a_form
    return one.row["run_id"] != other.row["run_id"] and other.order > one.order
