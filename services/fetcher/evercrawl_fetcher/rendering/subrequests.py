"""Answers each request of a rendered page, under the address guard and, for the shop, its robots.txt and pace."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from evercrawl_core.contracts.outcomes import RETRIED, Outcome
from evercrawl_core.contracts.packing import MAX_BODY_BYTES
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.runtime.caches import MemoryCache
from evercrawl_core.web.action_urls import is_action
from evercrawl_core.web.patterns import matches
from evercrawl_core.web.urls import fetchable_url, host_of, site_of
from evercrawl_fetcher.body import inflate
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.host import Hosts
from evercrawl_fetcher.http_messages import HttpResponse
from evercrawl_fetcher.pace import PaceLimits
from evercrawl_fetcher.redirects import MAX_REDIRECTS, check_hop, next_hop
from evercrawl_fetcher.robots_cache import RobotsCache
from evercrawl_fetcher.sessions import Session, parse_cookies
from evercrawl_fetcher.statuses import failure_of

if TYPE_CHECKING:
    from playwright.async_api import Frame, Route
    from playwright.async_api import Request as BrowserRequest

MAX_REQUESTS = 300  # of one page
OTHERS_INTERVAL = 0.02
CACHE_BYTES = 64 * 2**20
ENTRY_BYTES = 1000  # for its URL and headers, so that empty bodies take room too
_SKIPPED = ("image", "media", "font", "ping", "manifest", "texttrack", "eventsource", "cspviolationreport")
_CACHED = ("script", "stylesheet")
_NOT_PASSED_ON = (
    "host",
    "content-length",
    "connection",
    "accept-encoding",
    "cookie",
    "if-none-match",
    "if-modified-since",
)
_NOT_PASSED_BACK = ("content-encoding", "content-length", "transfer-encoding", "connection", "location", "alt-svc")


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: dict[str, str]
    body: bytes


# Each page of a shop loads the same scripts and styles, and each request would cost one of its turns. By run and URL.
_assets = MemoryCache[tuple[str, str], Reply](CACHE_BYTES, lambda reply: len(reply.body) + ENTRY_BYTES)


class Subrequests:
    def __init__(self, request: Request, page: Reply, session: Session, hosts: Hosts, robots: RobotsCache) -> None:
        self.url = page.url
        self.pending = self.count = 0
        self.pending_at_the_shop = 0
        self.paced_seconds = 0.0
        self.failure: FetchError | None = None  # without that answer, the page may lack its price
        self.is_cut = False  # a limit has kept an answer of the shop from the page
        self.served_frames: list[Frame] = []
        self._request = request
        self._unserved: Reply | None = page
        self._session = session
        self._hosts = hosts
        self._robots = robots

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        self.pending += 1
        try:
            with suppress(Error):  # the page has closed meanwhile
                if reply := await self._reply(route.request):
                    is_a_document = reply.status == 200 and "html" in reply.headers.get("content-type", "")
                    if is_a_document and route.request.is_navigation_request():
                        self.served_frames.append(route.request.frame)
                    await route.fulfill(status=reply.status, headers=reply.headers, body=reply.body)
                else:
                    await route.abort("aborted")
        finally:
            self.pending -= 1

    async def _reply(self, asked: "BrowserRequest") -> Reply | None:
        is_the_page = asked.is_navigation_request() and asked.frame.parent_frame is None
        if is_the_page and self._unserved:
            page, self._unserved = self._unserved, None
            return page
        url, run_id = fetchable_url(asked.url), self._request.ticket.run_id
        if url is None or asked.resource_type in _SKIPPED:
            return None
        is_own = site_of(url) == self._request.site
        if self.count >= MAX_REQUESTS:
            self.is_cut |= is_own
            return None
        self.count += 1
        if asked.resource_type in _CACHED and (cached := _assets.get((run_id, url))):
            return cached
        self.pending_at_the_shop += is_own
        try:
            reply = await self._fetch(url, asked, is_the_page=is_the_page)
        except FetchError as error:
            is_passing = error.outcome in RETRIED or error.outcome == Outcome.NOT_NOW
            if (is_own and is_passing) or (is_the_page and error.outcome == Outcome.LOGIN_REQUIRED):
                self.failure = error
            self.is_cut |= is_own and error.outcome == Outcome.TOO_LARGE
            return None
        finally:
            self.pending_at_the_shop -= is_own
        if is_the_page:
            self.url = reply.url
        is_reusable = reply.status == 200 and "no-store" not in reply.headers.get("cache-control", "")
        if asked.resource_type in _CACHED and is_reusable:
            _assets.put((run_id, url), reply)
        return reply

    async def _fetch(self, url: str, asked: "BrowserRequest", *, is_the_page: bool) -> Reply:
        """Chromium would follow a redirect past the interception, so it never sees one."""
        method, content, written = asked.method, asked.post_data_buffer, await asked.all_headers()
        headers = {name: value for name, value in written.items() if name not in _NOT_PASSED_ON and name[0] != ":"}
        first = url
        for _ in range(MAX_REDIRECTS + 1):
            if is_the_page:
                check_hop(self._request, url)
            limits = await self._limits_for(url)
            call = self._session.call(url, lambda _: MAX_BODY_BYTES)
            cookies = parse_cookies(written.get("cookie", "") if url == first else "") | self._session.cookies_for(url)
            cookie = {"cookie": "; ".join(map("=".join, cookies.items()))} if cookies else {}
            kept = headers if host_of(url) == host_of(first) else {}
            call = replace(call, headers=kept | call.headers | cookie, method=method, content=content)
            async with self._hosts.of(url).visit(call, limits) as answer:
                self._session.remember(url, answer)
            if (target := next_hop(url, answer)) is None:
                return _as_reply(url, answer)
            url, (method, content) = target, (method, content) if answer.status in (307, 308) else ("GET", None)
        raise FetchError(Outcome.REDIRECT_LOOP, f"more than {MAX_REDIRECTS} redirects")

    async def _limits_for(self, url: str) -> PaceLimits:
        request = self._request
        if is_action(url) or matches(request.link_rules.deny, url):
            raise FetchError(Outcome.EXCLUDED, url)
        if host_of(url) not in (*request.scope, host_of(self.url)):
            return PaceLimits(OTHERS_INTERVAL, time.time() + 60)
        rules = (await self._robots.of(url, request, self._session)).rules
        if not rules.allows(url):
            raise FetchError(Outcome.ROBOTS_DENIED, url)
        interval = max(1 / request.rate, rules.crawl_delay)
        self.paced_seconds += interval
        return PaceLimits(interval, request.drop_after, request.priority + 1)  # ahead of pages that have not begun


def _as_reply(url: str, answer: HttpResponse) -> Reply:
    failure = failure_of(answer.status, answer.headers.get("retry-after"))
    if failure and failure.outcome == Outcome.THROTTLED:
        raise failure
    body = inflate(answer.raw, answer.headers.get("content-encoding", ""), MAX_BODY_BYTES + 1)
    if max(len(body), len(answer.raw)) > MAX_BODY_BYTES:
        raise FetchError(Outcome.TOO_LARGE, url)
    headers = {name: value for name, value in answer.headers.items() if name not in _NOT_PASSED_BACK}
    if "set-cookie" in headers:
        headers["set-cookie"] = "\n".join(answer.headers.get_list("set-cookie"))
    return Reply(url, answer.status, headers, body)
