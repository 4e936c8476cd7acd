"""One page's offers beside the known offers that they may belong to, and what has been decided so far."""

from collections.abc import Iterable
from enum import Enum, auto

from evercrawl_core.contracts.records.products import PageOffers
from evercrawl_core.feeds.agreement import FEED_SOURCE
from evercrawl_store.documents import rfc3339
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import KnownOffer
from evercrawl_writer.offers.places import Order, Place, order_of, place_of


class LeadStatus(Enum):
    """What the current run found at an offer's lead page: the offer, its absence, or no answer."""

    LIVE = auto()
    GONE = auto()
    SILENT = auto()


class NeedsRelativesError(Exception):
    """The offers that the page has held do not settle it."""


class Decision:
    def __init__(
        self, page: PageOffers, offers: Iterable[KnownOffer], *, has_relatives: bool, gone: set[str] | None
    ) -> None:
        """`gone` names the offers that the run found gone. It is None until the run has ended."""
        self.page, self.order, self.at = page, order_of(page), str(rfc3339(page.fetched_at))
        self.found = {place_of(one, page): one for one in page.offers}
        self.codes = {seen.clues.code for seen in self.found}
        self.known = {offer.id: offer for offer in offers}
        self.has_relatives, self.gone = has_relatives, gone

        self.edited: dict[str, KnownOffer] = {}
        self.placed: list[tuple[KnownOffer, Place | None]] = []  # a form has no place of its own
        self.detached: list[tuple[KnownOffer, Place]] = []  # the page has become another offer's
        self.missing: list[tuple[str, KnownOffer]] = []  # with the URL that no longer has it
        self.unshown: list[KnownOffer] = []  # the page still lets a buyer select it, and shows another variant
        self.withholds_variants = False
        self.is_undecided = False
        self.rests_on_other_pages = False

    def offers(self) -> list[KnownOffer]:
        """The likeliest to be on a page first."""
        offers = (offer for offer in self.known.values() if not offer.memory.merged_into)
        return sorted(offers, key=lambda one: (not one.is_listed, len(one.memory.misses), one.lead.price or 0))

    def places_on(self, url: str) -> dict[Place, KnownOffer]:
        found = [(place, offer) for offer in self.offers() for place in offer.memory.places if self.is_on(place, url)]
        return dict(sorted(found, key=lambda pair: pair[0].order != self.order))  # a replay finds what it did before

    def is_on(self, place: Place, url: str) -> bool:
        return place.clues.is_on(url, self.page.market, self.page.ignore_params)

    def lead_status(self, offer: KnownOffer) -> LeadStatus | None:
        """None while the run may still fetch the lead page."""
        lead, self.rests_on_other_pages = offer.lead, True
        is_current = lead.run_id == self.page.run_id or (lead.sequence and lead.order.follows(self.order))
        if offer.is_listed and is_current and not offer.memory.misses:
            return LeadStatus.LIVE
        if self.gone is None:
            return None
        return (
            LeadStatus.GONE
            if offer.id in self.gone or offer.memory.misses or not offer.is_listed
            else LeadStatus.SILENT
        )

    def touch(self, offer: KnownOffer, place: Place, seen: Place) -> None:
        """Remembers what the page said, and leaves the offer as it is."""
        offer.update(place, seen)
        self.edited[offer.id] = offer
        self.placed.append((offer, place))

    def observe(self, offer: KnownOffer, place: Place, seen: Place, *, emits_changes: bool = True) -> None:
        visit = self.page.visit
        context = ChangeContext(
            self.page.run_id,
            self.page.fetched_at,
            corrects_feed=place.clues.is_from_feed and bool(visit.fed_prices) and seen.price not in visit.fed_prices,
            refines_feed=visit.feed_is_unchanged and offer.row["price_source"] == FEED_SOURCE,
        )
        self.touch(offer, place, seen)
        order = Order(self.order.sequence or offer.order.sequence, self.order.stamp)
        row = offer.row_for(self.found[seen], self.page, place, order)
        if not place.is_lead and (place.has_odd_stock or place.clues.address.is_form):
            row["availability"] = offer.row["availability"]
        offer.observe(row, context if emits_changes else None)

    def take_over(self, offer: KnownOffer, place: Place, seen: Place, *, emits_changes: bool = True) -> None:
        """Makes `place` the lead, since the offer has left its earlier page."""
        offer.home.is_left = offer.lead.is_left = True
        offer.follow(place)
        self.observe(offer, place, seen, emits_changes=emits_changes)

    def remember_late(self, offer: KnownOffer, place: Place, seen: Place) -> None:
        offer.remember_late(offer.row_for(self.found[seen], self.page, place, self.order))
        self.edited[offer.id] = offer
