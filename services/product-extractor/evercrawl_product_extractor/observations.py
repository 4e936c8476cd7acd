"""A page's offers as records, and the verdict on it. It runs in a parser's process."""

from evercrawl_core.html_page import HtmlPage
from evercrawl_core.packing import unpack
from evercrawl_core.records import Observation, Page, Verdict
from evercrawl_core.urls import digest
from evercrawl_product_extractor.extraction import read_page
from evercrawl_product_extractor.findings import Evidence
from evercrawl_product_extractor.offer_ids import offer_ids

Observed = tuple[list[Observation], Verdict]


def observe(page: Page, html: HtmlPage | None = None) -> Observed:
    """`html` spares it the parsing, and is left changed."""
    reading = read_page(html or HtmlPage(unpack(page.body), page.content_type), page.url, page.hints)
    ids = offer_ids(reading.offers, page, reading.places)
    observations = [
        Observation(
            page.site, offer_id, page.ticket.run_id, page.fetched_at, offer, page.hints.market, _in_words(found)
        )
        for offer_id, offer, found in zip(ids, reading.offers, reading.evidence, strict=True)
    ]
    product = digest(*sorted(ids)) if ids else ""
    needs_browser = reading.browser_reason is not None
    return observations, Verdict(
        page.ticket, len(ids), None, reading.rule_matches, reading.rule_misses, product, needs_browser, ids
    )


def _in_words(evidence: dict[str, Evidence]) -> str | None:
    price = evidence.get("price")
    return ", ".join(filter(None, (price.source, price.detail)))[:300] if price else None
