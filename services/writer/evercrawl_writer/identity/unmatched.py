"""Places the offers that are new to a page: each repeats an offer on another page, has moved from one, or is new."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from evercrawl_store.documents import offer_document
from evercrawl_writer.identity.copies import apply_copy
from evercrawl_writer.identity.decision import Decision, LeadStatus, NeedsRelativesError
from evercrawl_writer.identity.pairing import pair_off
from evercrawl_writer.offers import comparison
from evercrawl_writer.offers.clues import Clues
from evercrawl_writer.offers.known_offer import KnownOffer, new_offer, unused_id
from evercrawl_writer.offers.places import Place

Joined = dict[Place, KnownOffer]


def place_unmatched(decision: Decision, unmatched: list[Place]) -> None:
    if not decision.has_relatives:
        raise NeedsRelativesError
    here = {offer.id for offer, _ in decision.placed}
    others = [one for one in decision.offers() if one.id not in here and _is_within_reach(decision, one, unmatched[0])]
    if decision.gone is None and _must_wait(decision, unmatched[0], others):
        decision.is_undecided, decision.detached = True, []
        return
    for join in (_as_forms, _as_products_of_forms, _as_copies, _as_moved):
        joined = join(decision, unmatched, others) if unmatched and others else {}
        unmatched, taken = [seen for seen in unmatched if seen not in joined], set(joined.values())
        others = [offer for offer in others if offer not in taken]
    used_ids = set(decision.known)
    elsewhere = (one for one in others if not any(decision.is_on(at, decision.page.url) for at in one.memory.places))
    # Format 1 may have known only one of an id's pages as a product, so in the first run after it any page may be old.
    was_product, run_id = decision.page.visit.was_product, decision.page.run_id
    old = (one for one in elsewhere if one.memory.first_run is None and (was_product or one.was_in_format_1(run_id)))
    hidden = {_format_1_identity(one.home.clues) for one in old} - {None}
    for seen in unmatched:
        row = offer_document(unused_id(seen.clues, used_ids), decision.found[seen], decision.page)
        emits_changes = _format_1_identity(seen.clues) not in hidden
        decision.observe(new_offer(row, place := replace(seen)), place, seen, emits_changes=emits_changes)


def pair_with_offers(
    unmatched: list[Place], offers: list[KnownOffer], fits: Callable[[KnownOffer, Place, Place], bool]
) -> Joined:
    """`fits` gets an offer, one of its places, and an offer that is new to the page."""
    owners = {place: offer for offer in offers for place in offer.memory.places}
    pairs = pair_off(unmatched, list(owners), lambda known, seen: fits(owners[known], known, seen), owners.__getitem__)
    return {seen: owners[known] for seen, known in pairs.items()}


def _must_wait(decision: Decision, seen: Place, others: list[KnownOffer]) -> bool:
    may_be_redirected_to = decision.page.visit.is_early and not decision.places_on(decision.page.url)
    if decision.is_undecided or may_be_redirected_to or seen.clues.address.is_form or seen.clues.canonical:
        return True
    return any(decision.lead_status(offer) is None for offer in others)


def _is_within_reach(decision: Decision, offer: KnownOffer, seen: Place) -> bool:
    """Each host has offers of its own, unless the shop has moved from one to the other."""
    hosts = {place.clues.address.host for place in offer.memory.places if place.clues.market == decision.page.market}
    return bool(hosts & {seen.clues.address.host, decision.page.visit.former_host})


def _as_forms(decision: Decision, unmatched: list[Place], others: list[KnownOffer]) -> Joined:
    """A review form or the like changes no offer, unless a watch list names it in place of its product."""
    joined = {}
    for seen in unmatched if unmatched[0].clues.address.is_form else ():
        if products := [one for one in others if any(map(seen.is_form_of, one.memory.places))]:
            offer = joined[seen] = min(
                products, key=lambda one: (not seen.agrees_with(one.lead), -len(one.home.clues.words))
            )
            if len(products) == 1 and decision.lead_status(offer) == LeadStatus.SILENT and seen.agrees_with(offer.lead):
                apply_copy(decision, offer, _added(offer, seen), seen, LeadStatus.SILENT)
            else:
                decision.placed.append((offer, None))
    return joined


def _as_products_of_forms(decision: Decision, unmatched: list[Place], others: list[KnownOffer]) -> Joined:
    forms = [offer for offer in others if offer.home.clues.address.is_form]
    joined = pair_with_offers(unmatched, forms, lambda _, known, seen: known.is_form_of(seen))
    for seen, offer in joined.items():
        decision.take_over(
            offer, _added(offer, seen), seen, emits_changes=decision.lead_status(offer) != LeadStatus.LIVE
        )
    return joined


def _as_copies(decision: Decision, unmatched: list[Place], others: list[KnownOffer]) -> Joined:
    def fits(offer: KnownOffer, known: Place, seen: Place) -> bool:
        if known.is_left or decision.is_on(known, decision.page.url) or not seen.agrees_with(offer.lead):
            return False
        is_left_behind = offer.lead.clues.address.host != seen.clues.address.host
        return comparison.repeats(known.clues, seen.clues) and not (
            is_left_behind and statuses[offer] != LeadStatus.LIVE
        )

    statuses = {offer: decision.lead_status(offer) or LeadStatus.SILENT for offer in others}
    joined = pair_with_offers(unmatched, [one for one in others if statuses[one] != LeadStatus.GONE], fits)
    for seen, offer in joined.items():
        apply_copy(decision, offer, _added(offer, seen), seen, statuses[offer])
    return joined


def _as_moved(decision: Decision, unmatched: list[Place], others: list[KnownOffer]) -> Joined:
    names = Counter(offer.home.clues.words for offer in others)

    def fits(offer: KnownOffer, known: Place, seen: Place) -> bool:
        old, new, is_same_price = known.clues, seen.clues, seen.has_price_of(offer.lead)
        if not seen.has_currency_of(offer.lead) or decision.is_on(known, decision.page.url):
            return False
        if old.address.host != new.address.host and old.address.path == new.address.path:
            return comparison.stays(old, new, is_same_price=is_same_price)
        if decision.lead_status(offer) == LeadStatus.GONE or old.address.host != new.address.host:
            is_only_one_so_named = names[old.words] == 1 and comparison.has_same_name(old, new)
            return (is_same_price and is_only_one_so_named) or comparison.has_moved(
                old, new, is_same_price=is_same_price
            )
        if offer.memory.is_from_format_1 and old.address.locale == new.address.locale:
            return comparison.repeats(old, new)  # its URL is any of its pages, by chance
        return comparison.is_respelt(old, new)

    joined = pair_with_offers(unmatched, [one for one in others if decision.lead_status(one) != LeadStatus.LIVE], fits)
    for seen, offer in joined.items():
        decision.take_over(offer, _added(offer, seen), seen)
    return joined


def _added(offer: KnownOffer, seen: Place) -> Place:
    offer.add(place := replace(seen))
    return place


def _format_1_identity(clues: Clues) -> object:
    """Format 1 gave one id to all pages with a code and a name. Parting them emits no change."""
    return (code, clues.words, clues.variant) if (code := clues.code or clues.gtin) else None
