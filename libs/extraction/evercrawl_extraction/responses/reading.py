"""What a response is, and where it leads. It runs in a parser's process."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from evercrawl_core.contracts.codings import CodingError
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import MAX_BODY_BYTES, MAX_SITEMAP_BYTES, pack_links, unpack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.web.action_urls import is_sign_in
from evercrawl_core.web.bot_challenges import challenge_in
from evercrawl_core.web.html_page import HtmlPage, TooDeepError
from evercrawl_core.web.urls import authority_of, site_of
from evercrawl_extraction.feeds.platforms import feed_of
from evercrawl_extraction.responses.content_kind import is_html
from evercrawl_extraction.responses.essence import Essence
from evercrawl_extraction.responses.feed_report import feed_report
from evercrawl_extraction.responses.links import (
    MAX_LISTED_BYTES,
    canonical_of,
    find_links,
    fingerprint_of,
    next_page_of,
    resolve,
)
from evercrawl_extraction.responses.sign_in import is_sign_in_form
from evercrawl_extraction.responses.sitemaps import HEAD, SitemapError, listed_urls, sitemap_text


class ParsedPage(NamedTuple):
    html: HtmlPage
    essence: Essence | None  # where the report has a new one


def read_response(response: Response) -> tuple[Report, str | None]:
    """The report, and a page's canonical link."""
    return read_with_html(response)[:2]


def read_with_html(response: Response) -> tuple[Report, str | None, ParsedPage | None]:
    """Also gives what it has parsed of a page that goes on to the extractors."""
    try:
        body = unpack(response.body, MAX_BODY_BYTES if response.kind == UrlKind.PAGE else MAX_SITEMAP_BYTES)
    except CodingError as error:
        return Report(response.ticket, error.outcome, str(error)), None, None
    is_fetched = response.report.outcome == Outcome.FETCHED
    if is_fetched and (feed := feed_report(response, body)):
        return feed, None, None
    may_be_a_sitemap = is_fetched and response.kind != UrlKind.PAGE and b"<html" not in body[:HEAD].lower()
    try:
        if may_be_a_sitemap and (listing := _read_sitemap(response, body)):
            return listing, None, None
        if len(body) > MAX_BODY_BYTES:
            return ended(response, Outcome.TOO_LARGE, f"the body is over {MAX_BODY_BYTES // 2**20} MiB"), None, None
        html = HtmlPage(body, response.content_type)
        essence = Essence(response, html, body) if is_fetched and response.report.stored else None
        is_same = bool(essence and response.known_essence and essence.matches(response.known_essence))
        if is_same and not response.is_checked:
            return replace(with_essence(response.report, response.known_essence), is_unchanged=True), None, None
        if ending := _why_no_page(response, html):
            return ending, None, None
    except SitemapError as error:
        return Report(response.ticket, error.outcome, str(error)), None, None
    except TooDeepError as error:
        return ended(response, Outcome.TOO_LARGE, str(error)), None, None
    report, links = _with_links(response, html)
    canonical = canonical_of(html, response.url)
    if is_same or not (essence and essence.is_sound([*links, canonical or ""])):
        return with_essence(report, response.known_essence if is_same else ""), canonical, ParsedPage(html, None)
    return with_essence(report, essence.plain), canonical, ParsedPage(html, essence)


def with_essence(report: Report, essence: str) -> Report:
    return replace(report, stored=report.stored and replace(report.stored, essence=essence))


def _with_links(response: Response, html: HtmlPage) -> tuple[Report, list[str]]:
    report = response.report
    if response.kind == UrlKind.SEED:
        report = replace(report, feed_url=feed_of(html, response.url))
    if not response.link_rules.follows:
        return report, []
    links = find_links(html, response.url)
    return replace(
        report,
        links=pack_links(links.urls),
        dropped_links=dict(Counter(links.dropped) + Counter(report.dropped_links)),
        fingerprint=fingerprint_of(links.urls, response.url),
        next_page=next_page_of(html, response.url),
    ), links.urls


def page_in(response: Response, report: Report, canonical: str | None) -> Page:
    stored = report.stored
    return Page(
        response.ticket,
        response.url,
        response.fetched_at,
        response.content_type,
        response.body,
        response.hints,
        canonical,
        needs_reading=report.outcome == Outcome.FETCHED and not report.is_unchanged,
        digest=stored.digest if stored else None,
        has_validators=bool(stored and (stored.etag or stored.last_modified)),
    )


def _why_no_page(response: Response, html: HtmlPage) -> Report | None:
    report, was_redirected = response.report, response.report.final_url is not None
    if not is_html(response.content_type, html):
        return ended(response, Outcome.NOT_HTML, response.content_type or None)
    if response.kind != UrlKind.GUESSED_SITEMAP and (challenge := challenge_in(html)):
        return Report(report.ticket, Outcome.BLOCKED, f"a challenge page: {challenge!r}", is_challenge=True)
    if report.outcome != Outcome.FETCHED or response.kind in (UrlKind.SITEMAP, UrlKind.GUESSED_SITEMAP):
        return ended(response, Outcome.NOT_FOUND, "an HTML page stands in for the sitemap")
    if (was_redirected or not is_sign_in(response.url)) and is_sign_in_form(html, was_redirected=was_redirected):
        return Report(report.ticket, Outcome.LOGIN_REQUIRED, f"a sign-in form at {response.url.partition('?')[0]}")
    return None


def ended(response: Response, outcome: Outcome, detail: str | None) -> Report:
    """An error's own outcome stands, whatever its body is."""
    report = response.report
    return Report(report.ticket, outcome, detail) if report.outcome == Outcome.FETCHED else report


def _read_sitemap(response: Response, body: bytes) -> Report | None:
    listed = listed_urls(sitemap_text(body))
    if listed is None:
        return None
    written, is_index = listed
    links = resolve(written, response.url, response.url, MAX_LISTED_BYTES // (4 if is_index else 1))
    report = Report(response.ticket, Outcome.SITEMAP, dropped_links=links.dropped)
    if not is_index:
        return replace(report, links=pack_links(links.urls))
    own = [
        url
        for url in links.urls
        if site_of(url) in (response.site, site_of(response.url)) and "@" not in authority_of(url)
    ]
    dropped = {"off_site": len(links.urls) - len(own)} if len(own) < len(links.urls) else {}
    return replace(report, sitemaps=own, dropped_links=links.dropped | dropped)
