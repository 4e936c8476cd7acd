"""Turns a shop's last answer into a response."""

from dataclasses import replace
from datetime import UTC, datetime

import httpx

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import MAX_BODY_BYTES, MAX_SITEMAP_BYTES, pack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Request, StoredCopy, UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.seeds.sections import with_settings
from evercrawl_core.web.urls import fetchable_url
from evercrawl_fetcher.body import BodyReader, inflate
from evercrawl_fetcher.conditional import conditions, copy_of
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpResponse
from evercrawl_fetcher.robots_cache import Robots
from evercrawl_fetcher.statuses import failure_of

MAX_ERROR_BYTES = 2**19
MAX_DECLARED_SITEMAPS = 1000
_NEVER_HTML = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")
_MAY_CHALLENGE = (Outcome.BLOCKED, Outcome.NOT_FOUND, Outcome.HTTP_ERROR, Outcome.SERVER_ERROR)


def wanted_bytes(request: Request, response: httpx.Response) -> int:
    if not response.is_success:
        return MAX_ERROR_BYTES  # it may be a challenge, and reading it lets the connection be used again
    return 0 if _is_never_html(response.headers) else _limit(request)


def failed(request: Request, error: FetchError) -> Response:
    now = datetime.now(UTC)
    report = Report(request.ticket, error.outcome, error.detail, retry_after=error.retry_after)
    if error.outcome == Outcome.NOT_NOW:  # it may be too old only by this machine's clock
        report = replace(report, fetched_at=now.timestamp())
    return Response(report, request.url, request.scope, now)


async def response_to(request: Request, url: str, answer: HttpResponse, robots: Robots, bodies: BodyReader) -> Response:
    fetched_at, content_type = (
        datetime.fromtimestamp(answer.asked_at, UTC),
        answer.headers.get("content-type", "")[:200],
    )
    stored: StoredCopy | None
    is_page, body = request.kind in (UrlKind.PAGE, UrlKind.SEED), b""
    is_unchanged = answer.status == httpx.codes.NOT_MODIFIED and bool(conditions(request.stored, url))
    if is_unchanged and request.stored:
        stored, content_type = request.stored, request.stored.content_type
    elif failure := failure_of(answer.status, answer.headers.get("retry-after")):
        if failure.outcome not in _MAY_CHALLENGE or request.kind in (UrlKind.GUESSED_SITEMAP, UrlKind.FEED):
            raise failure
        report = Report(request.ticket, failure.outcome, failure.detail)
        return Response(report, url, request.scope, fetched_at, content_type, _error_page(answer))
    elif _is_never_html(answer.headers):
        raise FetchError(Outcome.NOT_HTML, content_type)
    else:
        body = await bodies.pack(answer, _limit(request), may_keep_gzip=is_page and not request.render)
        stored = copy_of(url, answer, content_type, body) if is_page and not request.render else None
    declared = robots.rules.sitemaps if request.kind == UrlKind.SEED else []
    excess = len(declared) - MAX_DECLARED_SITEMAPS
    report = Report(
        request.ticket,
        Outcome.FETCHED,
        final_url=url if is_page and url != request.url else None,
        sitemaps=list(filter(None, (fetchable_url(written, url) for written in declared[:MAX_DECLARED_SITEMAPS]))),
        dropped_links={"over_limit": excess} if excess > 0 else {},
        cuts=[Cut.ROBOTS] if robots.rules.is_cut else [],
        stored=stored,
        is_unchanged=is_unchanged,
        fetched_at=fetched_at.timestamp(),
        lateness=answer.lateness,
    )
    return Response(
        report,
        url,
        request.scope,
        fetched_at,
        content_type,
        body,
        robots.packed,
        with_settings(request.hints, url, request.sections) if report.final_url and request.sections else request.hints,
        request.link_rules,
        request.kind,
        request.stored.essence if request.stored and request.stored.url == url else "",
        request.is_checked,
        _feed_total(answer.headers) if request.kind == UrlKind.FEED else None,
    )


def _feed_total(headers: httpx.Headers) -> int | None:
    """WooCommerce states it as `1234`, and VTEX as `0-49/1234`."""
    stated = headers.get("x-wp-total") or headers.get("resources", "").rpartition("/")[2]
    return int(stated) if stated.isdecimal() and len(stated) < 10 else None


def _limit(request: Request) -> int:
    return MAX_BODY_BYTES if request.kind == UrlKind.PAGE else MAX_SITEMAP_BYTES  # a seed may be a feed


def _is_never_html(headers: httpx.Headers) -> bool:
    return str(headers.get("content-type", "")).lower().startswith(_NEVER_HTML)


def _error_page(answer: HttpResponse) -> bytes:
    try:
        return pack(inflate(answer.raw, answer.headers.get("content-encoding", ""), MAX_ERROR_BYTES))
    except FetchError:
        return b""
