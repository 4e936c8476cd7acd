"""What a limit has left out of a page or a site. Those of a page are flags of its offers too."""

from enum import StrEnum

from evercrawl_core.contracts.records.products import PageOffers


class Cut(StrEnum):
    VARIANTS = "variants_cut"
    PAGE = "page_cut"  # a part of its text or data was not read
    DETAILS = "details_cut"  # specifications, conditional prices or a long text
    ROBOTS = "robots_cut"


HIDES_OFFERS = frozenset({Cut.VARIANTS, Cut.PAGE})
CUT_MARK = "evercrawl:cut"  # names the meta tag of a rendered page that a limit has left unfinished


def may_lack_offers(page: PageOffers) -> bool:
    """Then an offer that it does not hold may well be on the page."""
    return bool(page.offers) and not HIDES_OFFERS.isdisjoint(page.offers[0].offer.flags)
