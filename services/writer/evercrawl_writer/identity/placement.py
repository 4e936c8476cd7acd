"""Places one page's offers: each continues a known offer, repeats one, or starts a new one.

An offer follows one page, its lead. Whether another page repeats it, has taken it over or is another offer depends
on what the lead answers in the same run. Until then that page is undecided, so the order of arrival never matters.
"""

from dataclasses import replace

from evercrawl_core.web.page_addresses import page_key
from evercrawl_writer.identity.copies import apply_copy
from evercrawl_writer.identity.decision import Decision
from evercrawl_writer.identity.duplicates import finish_merges, merge_duplicates
from evercrawl_writer.identity.pairing import pair_off
from evercrawl_writer.identity.unmatched import place_unmatched
from evercrawl_writer.offers import comparison
from evercrawl_writer.offers.known_offer import KnownOffer
from evercrawl_writer.offers.places import Place

Pairs = dict[Place, tuple[KnownOffer, Place]]  # by what the page shows now


def decide(decision: Decision) -> None:
    page = decision.page
    finish_merges(decision)
    pairs = _pair_with_its_places(decision)
    if merge_duplicates(decision, pairs):
        pairs = _pair_with_its_places(decision)
    if _withholds_variants(decision):
        pairs = {seen: pair for seen, pair in pairs.items() if _is_named_alike(pair[1], seen)}
        decision.found = {seen: decision.found[seen] for seen in pairs}
        decision.withholds_variants = True
    # A later fetch has told what the page holds, so this one only adds to the history.
    is_late = any(place.sequence and place.order.follows(decision.order) for place in decision.places_on(page.url))
    if page.visit.url and page_key(page.visit.url, page.ignore_params) != page_key(page.url, page.ignore_params):
        _follow_the_redirect(decision, pairs, [] if is_late else [one for one in decision.found if one not in pairs])
    paired = {place for _, place in pairs.values()}
    for seen, (offer, place) in sorted(pairs.items(), key=lambda pair: not pair[1][1].is_lead):
        if not _apply_to_known_place(decision, offer, place, seen):
            decision.detached.append(pairs.pop(seen))
    if not is_late:
        _note_the_missing(decision, page.url, paired)
        if unmatched := [seen for seen in decision.found if seen not in pairs]:
            place_unmatched(decision, unmatched)


def stays(known: Place, seen: Place) -> bool:
    return comparison.stays(known.clues, seen.clues, is_same_price=known.price == seen.price)


def _withholds_variants(decision: Decision) -> bool:
    """A page with one offer cannot tell of variants that only a feed has ever shown, unless that feed agrees."""
    page = decision.page
    if len(page.offers) != 1 or page.feed_url or page.visit.fed_offers == 1:
        return False
    return sum(place.clues.is_from_feed and not place.is_left for place in decision.places_on(page.url)) > 1


def _is_named_alike(known: Place, seen: Place) -> bool:
    ours, theirs = known.clues, seen.clues
    return comparison.share(ours.variant_id, theirs.variant_id) or comparison.share(ours.code, theirs.code)


def _pair_with_its_places(decision: Decision) -> Pairs:
    owners = decision.places_on(decision.page.url)
    pairs = pair_off(list(decision.found), [place for place in owners if not place.is_left], stays)
    if left := [place for place in owners if place.is_left]:
        pairs |= pair_off([seen for seen in decision.found if seen not in pairs], left, stays)
    return {seen: (owners[place], place) for seen, place in pairs.items()}


def _apply_to_known_place(decision: Decision, offer: KnownOffer, place: Place, seen: Place) -> bool:
    """False where the page has become another offer's."""
    if not decision.order.follows(place.order):
        if place.run_id != seen.run_id:
            decision.remember_late(offer, place, seen)
        decision.placed.append((offer, place))
    elif place.is_lead:
        decision.observe(offer, place, seen)
    elif lead_status := decision.lead_status(offer):
        return apply_copy(decision, offer, place, seen, lead_status)
    else:
        decision.is_undecided = True
    return True


def _follow_the_redirect(decision: Decision, pairs: Pairs, unmatched: list[Place]) -> None:
    def fits(old: Place, seen: Place) -> bool:
        is_same = comparison.follows_redirect(old.clues, seen.clues, is_same_price=old.price == seen.price)
        return is_same and old.has_currency_of(seen)

    requested = decision.page.visit.url
    behind = {
        place: offer
        for place, offer in decision.places_on(requested).items()
        if not place.is_left and decision.order.follows(place.order)
    }
    arrived = dict(pairs.values())
    for seen, old in pair_off(unmatched, [old for old in behind if behind[old] not in arrived], fits).items():
        behind[old].add(moved := replace(old, clues=seen.clues, is_lead=False))
        pairs[seen], arrived[behind[old]] = (behind[old], moved), moved
    for old, offer in behind.items():
        if offer in arrived:
            if old.is_lead:
                offer.follow(arrived[offer])
            old.is_left, (old.sequence, old.stamp) = True, decision.order
            offer.use_home_description()
            decision.edited[offer.id] = offer
    _note_the_missing(decision, requested, set())


def _note_the_missing(decision: Decision, url: str, paired: set[Place]) -> None:
    present, choices = {offer for offer, _ in decision.placed}, set(decision.page.choices)
    for place, offer in decision.places_on(url).items():
        if place in paired or place.is_left or not decision.order.follows(place.order):
            continue
        if offer in present and not place.is_lead:
            place.is_left, decision.edited[offer.id] = True, offer
        elif url == decision.page.url and (
            decision.withholds_variants or (place.clues.choices and choices.issuperset(place.clues.choices))
        ):
            decision.unshown.append(offer)
        else:
            decision.missing.append((url, offer))
