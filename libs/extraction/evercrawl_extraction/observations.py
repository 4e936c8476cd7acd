"""A page's offers as a record, and the verdict on it. It runs in a parser's process."""

from dataclasses import replace

from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.feeds.agreement import is_a_summary, shown_of
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.page_addresses import address_of, page_key
from evercrawl_core.web.product_names import likeness
from evercrawl_core.web.urls import digest, looks_like_a_nonce
from evercrawl_extraction.document import web_url
from evercrawl_extraction.extraction import read_page
from evercrawl_extraction.findings import Evidence, Reading

MAX_TRANSLATIONS = 300

Observed = tuple[PageOffers, Verdict]


def observe(page: Page) -> Observed:
    html = HtmlPage(unpack(page.body), page.content_type)
    return observed(page, html, read_page(html, page.url, page.hints, page.fetched_at.date()))


def observed(page: Page, html: HtmlPage, reading: Reading) -> Observed:
    found, needs_browser = page_offers(page, html, reading), reading.browser_reason is not None
    found = replace(found, reading=_reading_digest(found, reading, html))
    names_another = found.offers and page.canonical and page_key(page.canonical) != page_key(page.url)
    is_summary = is_a_summary(found.offers, page.hints.visit)
    return replace(found, offers=[]) if is_summary else found, Verdict(
        page.ticket,
        len(found.offers),
        rule_matches=reading.rule_matches,
        rule_misses=reading.rule_misses,
        product=_digest(found),
        needs_browser=needs_browser,
        canonical=page.canonical if names_another else None,
        interstitial=reading.interstitial,
        cuts=[cut.value for cut in reading.cuts],
        shown=[shown_of(one) for one in found.offers],
        reading="" if is_summary else found.reading,
        listing=reading.listing,
        is_summary=is_summary,
    )


def page_offers(page: Page, html: HtmlPage, reading: Reading) -> PageOffers:
    hints, form = page.hints, reading.buy_form
    offers = [
        FoundOffer(offer, _in_words(evidence), key, list(form.selected), _is_the_shop(offer.seller, reading), code)
        for offer, evidence, key, code in zip(
            reading.offers, reading.evidence, reading.variant_ids, reading.known_as, strict=True
        )
    ]
    root = html.tree.root if offers else None
    return PageOffers(
        site=page.site,
        run_id=page.ticket.run_id,
        url=page.url,
        fetched_at=page.fetched_at,
        offers=offers,
        market=hints.market,
        visit=hints.visit,
        ignore_params=hints.ignore_params,
        canonical=page.canonical,
        language=(root.attrs.get("lang") or "").strip().lower()[:20] if root else "",
        translations=_translations(page, html) if offers else "",
        choices=list(form.choices),
        asks_for_text=bool(offers and html.tags["textarea"]) and not form.has_button,
    )


def _reading_digest(found: PageOffers, reading: Reading, html: HtmlPage) -> str:
    """Empty where the scheduler must hear a verdict in each run, or the reading depends on the day or on a token."""
    if reading.cuts or reading.rule_misses or reading.browser_reason or reading.interstitial or reading.is_dated:
        return ""
    text = repr((found.offers, found.canonical, found.language, found.translations, found.choices))
    return "" if found.offers and html.outline.has_a_token_in(text) else digest(text)


def _in_words(evidence: dict[str, Evidence]) -> str | None:
    price = evidence.get("price")
    return (
        ", ".join(filter(None, (price.source, price.detail[:200], f"at {price.place}" * bool(price.place))))
        if price
        else None
    )


def _is_the_shop(seller: str | None, reading: Reading) -> bool:
    return bool(seller) and any(likeness(seller or "", name) > 0.5 for name in reading.shop_names)


def _translations(page: Page, html: HtmlPage) -> str:
    """Careless links, such as to each language's home page, leave out the page itself."""
    links = [node.attrs.get("href") for node in html.tags["link"] if "hreflang" in node.attrs][:MAX_TRANSLATIONS]
    keys = {page_key(url) for link in links if (url := web_url(link, page.url))}
    return min(keys) if len(keys) > 1 and page_key(page.url) in keys else ""


def _digest(page: PageOffers) -> str:
    """Equal for pages that say the same of the same product."""
    address = address_of(page.canonical or page.url, page.ignore_params)
    lasting = [one for one in address.parameters if not looks_like_a_nonce(one)]

    def in_words(found: FoundOffer) -> str:
        offer = found.offer
        code = (
            (offer.sku if found.known_as is None else found.known_as)
            or offer.gtin
            or (address.locale, address.segments, lasting)
        )
        described = (offer.gtin, offer.name, offer.brand, offer.seller, offer.condition, offer.options)
        return repr((code, found.variant_id, *described, offer.price, offer.currency))

    return digest(*sorted(map(in_words, page.offers))) if page.offers else ""
