"""Where a redirect leads, and whether the crawl may follow it."""

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.requests import Request, UrlKind
from evercrawl_core.web.action_urls import is_action, is_sign_in
from evercrawl_core.web.patterns import matches
from evercrawl_core.web.urls import escape_bytes, fetchable_url, host_of, site_of
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpResponse
from evercrawl_fetcher.statuses import REDIRECTS

MAX_REDIRECTS = 10


def next_hop(url: str, answer: HttpResponse) -> str | None:
    if answer.status not in REDIRECTS or "location" not in answer.headers:
        return None
    location = escape_bytes(next(value for name, value in answer.headers.raw if name.lower() == b"location"))
    if not (target := fetchable_url(location, url)):
        raise FetchError(Outcome.HTTP_ERROR, f"redirects to {location[:200]!r}, which cannot be fetched")
    return target


def check_hop(request: Request, target: str) -> None:
    """A declared sitemap may be anywhere, and a seed may move within its site."""
    if is_sign_in(target) and not is_sign_in(request.url):
        raise FetchError(Outcome.LOGIN_REQUIRED, f"redirects to {target.partition('?')[0]}")
    is_free = request.kind == UrlKind.SITEMAP or (request.kind != UrlKind.PAGE and site_of(target) == request.site)
    if host_of(target) not in request.scope and not is_free:
        raise FetchError(Outcome.OFF_SITE, f"redirects to {target}")
    if is_action(target) or matches(request.link_rules.deny, target):
        raise FetchError(Outcome.EXCLUDED, f"redirects to {target}")
