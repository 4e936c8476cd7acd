"""Gives each request one response, whatever becomes of it."""

import asyncio
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial

import httpx

from evercrawl_core import metrics
from evercrawl_core.errors import BadRecordError
from evercrawl_core.outcomes import Outcome
from evercrawl_core.packing import MAX_BODY_BYTES, pack
from evercrawl_core.records import Report, Request, Response, Ticket
from evercrawl_core.stage import Outbox, Stage, Tenure
from evercrawl_core.topics import Topic
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.body import inflate, pack_body
from evercrawl_fetcher.capacity import Capacity
from evercrawl_fetcher.connections import Answer
from evercrawl_fetcher.failure import FetchError, not_now
from evercrawl_fetcher.host import IDLE_SECONDS, Hosts
from evercrawl_fetcher.redirects import MAX_REDIRECTS, check_scope, next_hop
from evercrawl_fetcher.robots_cache import Robots, RobotsCache
from evercrawl_fetcher.statuses import failure_of

MAX_HELD = 20_000  # they mostly wait for their host's turn
MAX_CRAWL_DELAY = 3600.0
_NEVER_HTML = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")
MAX_ERROR_BYTES = 2**19
_MAY_CHALLENGE = (Outcome.BLOCKED, Outcome.NOT_FOUND, Outcome.HTTP_ERROR, Outcome.SERVER_ERROR)
_SMALL_BODY = 2**16


class Fetcher:
    """For one partition: no other fetcher has its hosts."""

    def __init__(self, outbox: Outbox, tenure: Tenure, guard: AddressGuard, agent: str, capacity: Capacity) -> None:
        self._outbox = outbox
        self._hosts = Hosts(tenure, guard, agent, capacity)
        self._robots = RobotsCache(self._hosts)
        self._tidying = asyncio.create_task(self._tidy())

    def stage(self) -> Stage:
        return Stage(self._handle, (Request,), MAX_HELD, self._on_bad, close=self._close, max_held=MAX_HELD)

    async def _handle(self, request: Request) -> None:
        if not request.rate > 0:
            raise BadRecordError("a request has no rate")
        async with AsyncExitStack() as turn:
            try:
                response = await self._fetch(request, turn)
            except FetchError as error:
                report = Report(request.ticket, error.outcome, error.detail, retry_after=error.retry_after)
                response = Response(report, request.url, request.scope, datetime.now(UTC))
            metrics.FETCHES.labels(response.report.outcome).inc()
            await self._outbox.send(Topic.RESPONSES, response)

    async def _fetch(self, request: Request, turn: AsyncExitStack) -> Response:
        if time.time() > request.drop_after:
            raise not_now("the request is too old")
        url = request.url
        for _ in range(MAX_REDIRECTS + 1):
            robots = await self._robots.of(url, request)
            if not robots.rules.allows(url):
                raise FetchError(Outcome.ROBOTS_DENIED, f"robots.txt forbids {url}")
            interval = max(1 / request.rate, min(robots.rules.crawl_delay, MAX_CRAWL_DELAY))
            answer = await turn.enter_async_context(
                self._hosts.of(url).visit(url, interval, request.drop_after, _wanted_bytes)
            )
            target = next_hop(url, answer)
            if target is None:
                return await _response(request, url, answer, robots)
            await turn.aclose()
            check_scope(request, target)
            url = target
        raise FetchError(Outcome.REDIRECT_LOOP, f"more than {MAX_REDIRECTS} redirects")

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        response = Response(Report(ticket, Outcome.DEAD_LETTER, reason), "", [], datetime.now(UTC))
        await self._outbox.send(Topic.RESPONSES, response)

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(IDLE_SECONDS)
            self._robots.forget_old()
            await self._hosts.close(only_idle=True)

    async def _close(self) -> None:
        self._tidying.cancel()
        await self._hosts.close()


def _wanted_bytes(response: httpx.Response) -> int:
    if not response.is_success:
        return MAX_ERROR_BYTES  # it may be a challenge, and reading it lets the connection be used again
    return 0 if _is_never_html(response.headers) else MAX_BODY_BYTES


def _is_never_html(headers: httpx.Headers) -> bool:
    return str(headers.get("content-type", "")).lower().startswith(_NEVER_HTML)


async def _response(request: Request, url: str, answer: Answer, robots: Robots) -> Response:
    fetched_at, content_type = datetime.now(UTC), answer.headers.get("content-type", "")[:200]
    if failure := failure_of(answer.status, answer.headers.get("retry-after")):
        if failure.outcome not in _MAY_CHALLENGE:
            raise failure
        report = Report(request.ticket, failure.outcome, failure.detail)
        return Response(report, url, request.scope, fetched_at, content_type, _error_page(answer))
    if _is_never_html(answer.headers):
        raise FetchError(Outcome.NOT_HTML, content_type)
    packing = partial(pack_body, answer.raw, answer.headers.get("content-encoding", ""))
    body = packing() if len(answer.raw) < _SMALL_BODY else await asyncio.to_thread(packing)
    report = Report(request.ticket, Outcome.FETCHED, final_url=None if url == request.url else url)
    return Response(report, url, request.scope, fetched_at, content_type, body, robots.packed, request.hints)


def _error_page(answer: Answer) -> bytes:
    try:
        return pack(inflate(answer.raw, answer.headers.get("content-encoding", ""), MAX_ERROR_BYTES))
    except FetchError:
        return b""
