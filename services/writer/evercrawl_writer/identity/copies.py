"""What a page other than its lead does to an offer: a translation, another URL of the product, or a form."""

from evercrawl_writer.identity.decision import Decision, LeadStatus
from evercrawl_writer.offers.comparison import differ, share
from evercrawl_writer.offers.known_offer import KnownOffer
from evercrawl_writer.offers.places import Place

SAME_MOMENT = 300 * 10**6  # microseconds. Between fetches that are further apart, the price may have changed
_IDENTIFYING = ("variant_id", "barcode", "code", "variant")


def apply_copy(decision: Decision, offer: KnownOffer, place: Place, seen: Place, lead_status: LeadStatus) -> bool:
    """False where the page has become another offer's."""
    lead = offer.lead
    is_form = seen.clues.address.is_form and not offer.home.clues.address.is_form
    seen.clues.is_foreign &= place.clues.is_foreign
    if lead_status == LeadStatus.GONE:
        if is_form:
            decision.touch(offer, place, seen)
        elif place.is_pinned or (seen.has_currency_of(lead) and not _is_paired_by_price(place, lead)):
            decision.take_over(offer, place, seen)
        else:
            return False
    elif differ(seen.clues.code, lead.clues.code) and lead.clues.code in decision.codes and not place.is_pinned:
        return False  # it was paired by its price, and the codes now tell better
    elif seen.agrees_with(lead):
        _agree(decision, offer, place, seen, lead_status)
    elif lead_status == LeadStatus.SILENT and _has_changed_itself(place, seen, lead):
        offer.follow(place)
        decision.observe(offer, place, seen)
    elif is_form or place.is_pinned or _may_be_a_delay(place, seen, lead):
        place.is_disputed = not is_form
        decision.touch(offer, place, seen)
    else:
        return False
    return True


def _agree(decision: Decision, offer: KnownOffer, place: Place, seen: Place, lead_status: LeadStatus) -> None:
    lead, place.is_disputed = offer.lead, False
    if offer.order.follows(decision.order) and offer.row["run_id"] != seen.run_id:
        decision.touch(offer, place, seen)
        decision.remember_late(offer, place, seen)
    elif seen.lead_rank < lead.lead_rank and not (place.is_pinned or lead.is_pinned):
        offer.follow(place)
        lead.has_odd_stock = lead_status == LeadStatus.LIVE and lead.availability != seen.availability
        decision.observe(offer, place, seen, emits_changes=lead_status != LeadStatus.LIVE)
    elif lead_status == LeadStatus.SILENT and seen.price == lead.price:
        decision.observe(offer, place, seen)
    else:
        decision.touch(offer, place, seen)
        place.has_odd_stock = seen.availability != lead.availability
        offer.use_home_description()


def _is_paired_by_price(place: Place, lead: Place) -> bool:
    """A translated variant with no code may as well be any sibling at its price."""
    ours, theirs = place.clues, lead.clues
    shares_a_clue = any(share(getattr(ours, name), getattr(theirs, name)) for name in _IDENTIFYING)
    return ours.has_siblings and not shares_a_clue


def _has_changed_itself(place: Place, seen: Place, lead: Place) -> bool:
    """A page that did not change gives no change."""
    return not (place.is_pinned or place.is_disputed or seen.has_price_of(place)) and seen.has_currency_of(lead)


def _may_be_a_delay(place: Place, seen: Place, lead: Place) -> bool:
    """The price may have changed between the two fetches. The next run tells."""
    is_together = lead.run_id == seen.run_id and abs(lead.stamp - seen.stamp) < SAME_MOMENT
    is_seen_twice = place.is_disputed and place.run_id != seen.run_id
    return seen.has_currency_of(lead) and not is_together and not is_seen_twice
