"""Finds one product that is stored as two offers: by format 1, or before a canonical link joined their pages."""

from dataclasses import replace

from evercrawl_writer.identity.decision import Decision, NeedsRelativesError
from evercrawl_writer.identity.merging import retire, unite
from evercrawl_writer.identity.pairing import MAX_TRIED
from evercrawl_writer.offers import comparison
from evercrawl_writer.offers.known_offer import KnownOffer
from evercrawl_writer.offers.places import Place


def finish_merges(decision: Decision) -> None:
    """A crash may have come between the saves of the two."""
    for kept in decision.known.values():
        for other in filter(None, map(decision.known.get, kept.memory.merged)):
            if not other.memory.merged_into:
                retire(other, kept, decision.at)
                decision.edited[other.id] = other


def merge_duplicates(decision: Decision, pairs: dict[Place, tuple[KnownOffer, Place]]) -> bool:
    """Returns whether it found any."""
    paired, has_united = {offer.id for offer, _ in pairs.values()}, False
    others = [other for other in decision.offers() if other.is_listed and other.id not in paired]
    for seen, (offer, place) in pairs.items():
        is_relinked = seen.clues.canonical not in ("", place.clues.canonical)
        is_unsettled = decision.order.follows(place.order) and (offer.memory.is_from_format_1 or is_relinked)
        if is_unsettled and not decision.has_relatives:
            raise NeedsRelativesError
        for other in [one for one in others if is_unsettled or one.memory.is_from_format_1][:MAX_TRIED]:
            if other.id not in offer.memory.apart_from and _is_duplicate(decision, offer, seen, other):
                others.remove(other)
                decision.edited |= {offer.id: offer, other.id: other}
                offer, has_united = unite(offer, other, decision.at), True
    return has_united


def show_one_offer(one: Place, other: Place) -> bool:
    """For two pages as they were last seen."""
    if one.clues.market != other.clues.market or one.clues.address.host != other.clues.address.host:
        return False
    is_a_form = one.is_form_of(other) or other.is_form_of(one)
    return is_a_form or (one.agrees_with(other) and comparison.repeats(one.clues, other.clues))


def were_one_offer(one: KnownOffer, other: KnownOffer) -> bool:
    """For two that format 1 stored, by that alone."""
    ours, theirs = one.home, other.home
    if not (one.memory.is_from_format_1 and other.memory.first_run is None) or other.id in one.memory.apart_from:
        return False
    if not theirs.clues.is_on(ours.clues.url, ours.clues.market, []):
        return show_one_offer(ours, theirs)
    is_same = comparison.stays(ours.clues, theirs.clues, is_same_price=ours.has_price_of(theirs))
    return is_same and ours.run_id != theirs.run_id and other.memory.is_from_format_1


def may_have_become(gone: KnownOffer, other: KnownOffer) -> bool:
    """Format 1 took a product that moved for a new one."""
    old, new = gone.home, other.home
    if other.order <= gone.order:
        return False
    if (old.clues.market, old.clues.address.host) != (new.clues.market, new.clues.address.host):
        return False
    is_same_price = old.has_price_of(new)
    has_moved = comparison.has_moved(old.clues, new.clues, is_same_price=is_same_price)
    return old.has_currency_of(new) and (
        has_moved or (is_same_price and comparison.has_same_name(old.clues, new.clues))
    )


def _is_duplicate(decision: Decision, offer: KnownOffer, seen: Place, other: KnownOffer) -> bool:
    theirs, page = other.home, decision.page
    if seen.clues.address.is_form and not offer.home.clues.address.is_form:
        return False  # a form may fit several products, and must not join them
    is_same_price = theirs.has_price_of(seen) or theirs.has_price_of(offer.lead)
    if other.memory.is_from_format_1 and theirs.has_currency_of(seen):
        if theirs.clues.address.key == seen.clues.address.key:  # under another name, code or login
            is_earlier = other.row["run_id"] != offer.row["run_id"]
            is_its_variant = is_same_price or not seen.clues.has_siblings or theirs.clues.variant == seen.clues.variant
            return (
                is_earlier
                and (is_its_variant or _has_its_own_code(decision, seen, theirs))
                and comparison.stays(theirs.clues, seen.clues, is_same_price=is_same_price)
            )
        if page.visit.url and decision.is_on(theirs, page.visit.url):
            return comparison.follows_redirect(theirs.clues, seen.clues, is_same_price=is_same_price)
    is_of_format_1 = offer.memory.is_from_format_1 and other.memory.first_run is None
    if decision.is_on(theirs, page.url) or not (is_of_format_1 or comparison.are_linked(theirs.clues, seen.clues)):
        return False
    return show_one_offer(seen, theirs) or show_one_offer(replace(seen, price=offer.lead.price), theirs)


def _has_its_own_code(decision: Decision, seen: Place, theirs: Place) -> bool:
    """No other variant on the page has it."""
    code = seen.clues.code
    siblings = (one for one in decision.found if one is not seen)
    return comparison.share(code, theirs.clues.code) and all(one.clues.code != code for one in siblings)
