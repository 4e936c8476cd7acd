"""Reads a stored page with a rule that is not saved yet. It runs in a parser's process."""

from dataclasses import dataclass

from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.selectors import check_selector
from evercrawl_extraction.extraction import read_page
from evercrawl_extraction.observations import page_offers
from evercrawl_store.documents import Document

_OF_A_FEED = (
    "This price came from the shop's feed, and a rule needs its page. Turn the feed off in the shop's settings, and "
    "let the shop run."
)


@dataclass(frozen=True)
class Trial:
    is_matched: bool
    offers: list[Document]
    message: str | None


def fault_in_rule(rule: str) -> str | None:
    """Checking an XPath evaluates it, so even this may hang."""
    try:
        check_selector(rule)
    except ValueError as error:
        return str(error)
    return None


def try_rule(call: tuple[Page, str]) -> Trial:
    """The page's hints have the rule for this field."""
    page, field = call
    if page.is_feed:
        return Trial(False, [], _OF_A_FEED)
    html = HtmlPage(unpack(page.body), page.content_type)
    reading = read_page(html, page.url, page.hints, page.fetched_at.date())
    found = page_offers(page, html, reading).offers
    offers = [to_plain(one.offer) | {"price_evidence": one.price_evidence} for one in found]
    rule = page.hints.rules.get(field)
    misses = (
        one.reason for one in reading.rejections if one.source == "rule" and one.what in (rule, f"{field}: {rule}")
    )
    if not offers:
        return Trial(False, [], f"The page gives no offer: {reading.no_offer_reason}.")
    if miss := next(misses, None):
        return Trial(False, offers, f"The rule found no {field}: {miss}. evercrawl's own reading stays.")
    return Trial(field in reading.rule_matches, offers, None)
