"""Finds a stored price in its stored page. It runs in a parser's process."""

from decimal import Decimal

from evercrawl_core.contracts.packing import html_text, unpack
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.extraction import read_page
from evercrawl_rereading.feed_rereading import feed_text, feed_url_of
from evercrawl_rereading.source.excerpt import Span
from evercrawl_rereading.source.feed_span import span_in_feed
from evercrawl_rereading.source.price_span import span_of_place, span_of_rule
from evercrawl_store.documents import Document


def locate_price(call: tuple[Page, Document, list[Hints]]) -> Span | None:
    """Tries each of the hints, since a reextraction may have read the row with other rules than its run had."""
    page, row, all_hints = call
    if feed_url_of(row):
        return span_in_feed(feed_text(page), row["price_evidence"] or "")
    source, price = html_text(unpack(page.body), page.content_type), Decimal(row["price"])
    for hints in all_hints:
        reading = read_page(HtmlPage(source), page.url, hints, page.fetched_at.date())
        fitting = [
            (_likeness(offer, row, str(evidence["price"].place)), evidence["price"])
            for offer, evidence in zip(reading.offers, reading.evidence, strict=True)
            if (offer.price, offer.price_source) == (price, row["price_source"])
        ]
        best = max((likeness for likeness, _ in fitting), default=None)
        if len(found := {evidence for likeness, evidence in fitting if likeness == best}) == 1:
            if (evidence := found.pop()).source == "rule":
                return span_of_rule(source, hints.rules["price"], price)
            return span_of_place(source, evidence.place) if evidence.place else None
    return None


def _likeness(offer: Offer, row: Document, place: str) -> tuple[bool, ...]:
    """Variants often cost the same."""
    return (
        (row.get("price_evidence") or "").endswith(f"at {place}"),
        offer.sku == row["sku"],
        offer.options == row["options"],
    )
