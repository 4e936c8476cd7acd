"""Gives each request one response, whatever becomes of it, or leaves it to the next fetcher."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from evercrawl_core.contracts.outcomes import RETRIED, Outcome
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Request, Withdrawal
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, SecretsError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.stage import Outbox, Ownership, Stage
from evercrawl_core.seeds.sealing import unseal
from evercrawl_fetcher.conditional import conditions
from evercrawl_fetcher.dependencies import Dependencies
from evercrawl_fetcher.failure import FetchError, PartitionRevokedError, not_now
from evercrawl_fetcher.host import IDLE_SECONDS, Hosts
from evercrawl_fetcher.pace import PaceLimits
from evercrawl_fetcher.permits import Permit, Permits
from evercrawl_fetcher.redirects import MAX_REDIRECTS, check_hop, next_hop
from evercrawl_fetcher.rendering.browser_pool import BrowserPool
from evercrawl_fetcher.rendering.renderer import Renderer
from evercrawl_fetcher.responses import failed, response_to, wanted_bytes
from evercrawl_fetcher.robots_cache import RobotsCache
from evercrawl_fetcher.sessions import Session, Sessions

MAX_HELD = 20_000  # they mostly wait for their host's turn
MAX_LEFT = 1000  # to the next fetcher; a commit can name little more than these as unfinished
MAX_SAME_HOP = 2


class Fetcher:
    """For one partition: no other fetcher has its hosts. With browsers, it is a renderer."""

    def __init__(
        self, outbox: Outbox, ownership: Ownership, dependencies: Dependencies, browsers: BrowserPool | None = None
    ) -> None:
        self._outbox = outbox
        self._dependencies = dependencies
        self._hosts = Hosts(ownership, dependencies)
        self._robots = RobotsCache(self._hosts)
        self._sessions = Sessions()
        self._permits = Permits()
        self._left = 0
        self._renderer = browsers and Renderer(browsers, self._hosts, self._robots, dependencies.agent)
        self._tidying = asyncio.create_task(self._tidy())

    def stage(self) -> Stage:
        return Stage(self._handle, (Request, Withdrawal), MAX_HELD, self._on_bad, close=self._close, max_held=MAX_HELD)

    async def _handle(self, request: Request | Withdrawal) -> None:
        if isinstance(request, Withdrawal):
            permit = self._permits.of(request.run_id)
            self._permits.withdraw(request.run_id)
            self._hosts.hand_back(permit)
            return
        if not request.rate > 0 or (request.render and not self._renderer):
            raise BadRecordError("a request has no rate, or needs a browser that this service lacks")
        async with AsyncExitStack() as turn:
            try:
                response = await self._answer(request, turn)
            except FetchError as error:
                if isinstance(error, PartitionRevokedError) and await self._may_leave(request):
                    raise asyncio.CancelledError from None  # which keeps it uncommitted
                response = failed(request, error)
                if error.outcome in RETRIED:
                    log.info("fetch failed", outcome=error.outcome, cause=error.detail)
            metrics.FETCHES.labels(response.report.outcome).inc()
            await self._outbox.send(Topic.RESPONSES, response)

    def _with_secrets(self, request: Request) -> tuple[Request, list[str] | None]:
        """Without them a fetch would show our own address, and bring another market's price."""
        try:
            access = unseal(request.access, request.site, self._dependencies.keyring)
            access, domains = self._dependencies.named_secrets.fill_in(access, _own_url(request))
        except SecretsError as error:
            raise FetchError(Outcome.SECRETS_UNREADABLE, str(error)) from None
        return request if access is request.access else replace(request, access=access), domains

    async def _may_leave(self, request: Request) -> bool:
        """The next fetcher reads it sooner than the ring could bring it back, but would not know of a Retry-After."""
        self._left += 1
        if self._left > MAX_LEFT:
            return False
        pace = self._hosts.of(request.url).pace
        await pace.until_quiet()
        return not pace.is_held

    async def _answer(self, request: Request, turn: AsyncExitStack) -> Response:
        request, domains = self._with_secrets(request)
        session, permit = self._sessions.of(request, domains), self._permits.of(request.ticket.run_id)
        if not (request.render and self._renderer):
            return await self._fetch(request, session, permit, turn)
        async with self._hosts.of(request.url).renderings:
            response = await self._fetch(request, session, permit, turn)
            await turn.aclose()  # the page's own requests need turns
            return await self._renderer.render(request, response, session)

    async def _fetch(self, request: Request, session: Session, permit: Permit, turn: AsyncExitStack) -> Response:
        if time.time() > request.drop_after:
            raise not_now("the request is too old")
        url = session.secured(request.url)
        hops: list[object] = []
        while len(hops) <= MAX_REDIRECTS:
            robots = await self._robots.of(url, request, session)
            if not robots.rules.allows(url):
                raise FetchError(Outcome.ROBOTS_DENIED, f"robots.txt forbids {url}")
            call = session.call(url, partial(wanted_bytes, request), **conditions(request.stored, url))
            hops.append((url, call.headers))
            if hops.count(hops[-1]) > MAX_SAME_HOP:
                raise FetchError(Outcome.REDIRECT_LOOP, f"the redirects keep coming back to {url}")
            limits = PaceLimits(
                max(1 / request.rate, robots.rules.crawl_delay), request.drop_after, request.priority, permit
            )
            answer = await turn.enter_async_context(self._hosts.of(url).visit(call, limits))
            session.remember(url, answer)
            target = next_hop(url, answer)
            if target is None:
                return await response_to(request, url, answer, robots, self._dependencies.bodies)
            await turn.aclose()
            check_hop(request, target)
            url = session.secured(target)
        raise FetchError(Outcome.REDIRECT_LOOP, f"more than {MAX_REDIRECTS} redirects")

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        response = Response(Report(ticket, Outcome.DEAD_LETTER, reason), "", [], datetime.now(UTC))
        await self._outbox.send(Topic.RESPONSES, response)

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(IDLE_SECONDS)
            self._robots.forget_old()
            self._sessions.forget_old()
            self._dependencies.address_pace.forget_idle()
            await self._hosts.close(only_idle=True)

    async def _close(self) -> None:
        self._tidying.cancel()
        await self._hosts.close()


def _own_url(request: Request) -> str:
    """A sitemap may be anywhere, so the run's first host stands for its seed."""
    return f"http://{request.scope[0]}/" if request.scope else request.url
