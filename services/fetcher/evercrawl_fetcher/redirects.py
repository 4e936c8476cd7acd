"""Where a redirect leads, and whether the crawl may follow it."""

from evercrawl_core.outcomes import Outcome
from evercrawl_core.records import Request
from evercrawl_core.urls import MAX_URL_LENGTH, absolute_url, authority_of, host_of, is_web_url, site_of
from evercrawl_fetcher.connections import Answer
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.statuses import REDIRECTS

MAX_REDIRECTS = 10


def next_hop(url: str, answer: Answer) -> str | None:
    if answer.status not in REDIRECTS or "location" not in answer.headers:
        return None
    location = answer.headers.get_list("location")[0]
    try:
        target = absolute_url(location, url)
    except ValueError:
        target = ""
    if not is_web_url(target) or len(target) > MAX_URL_LENGTH or "@" in authority_of(target):
        raise FetchError(Outcome.HTTP_ERROR, f"redirects to {location[:200]!r}, which cannot be fetched")
    return target


def check_scope(request: Request, target: str) -> None:
    if host_of(target) not in request.scope and not (request.is_seed and site_of(target) == request.site):
        raise FetchError(Outcome.OFF_SITE, f"redirects to {target}")
