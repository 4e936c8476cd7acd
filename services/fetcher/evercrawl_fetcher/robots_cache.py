"""Fetches each origin's robots.txt once, and keeps it for a while."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field

from evercrawl_core.contracts.outcomes import RETRIED, Outcome
from evercrawl_core.contracts.packing import pack
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.web.robots import MAX_ROBOTS_BYTES, RobotsRules
from evercrawl_core.web.urls import origin_of
from evercrawl_fetcher.body import inflate
from evercrawl_fetcher.failure import FetchError, not_now
from evercrawl_fetcher.host import Hosts
from evercrawl_fetcher.pace import PaceLimits
from evercrawl_fetcher.redirects import MAX_REDIRECTS, next_hop
from evercrawl_fetcher.sessions import Session
from evercrawl_fetcher.statuses import failure_of

MAX_RUNS = 1000  # that one origin has open at once
FRESH_SECONDS = 3600
RETRY_SECONDS = 0.9  # just under the scheduler's shortest hold


@dataclass(frozen=True)
class Robots:
    rules: RobotsRules
    packed: bytes


@dataclass
class _Entry:
    robots: Robots | None = None
    runs: deque[str] = field(default_factory=lambda: deque(maxlen=MAX_RUNS))
    fetch_after: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class RobotsCache:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._entries: dict[str, _Entry] = {}

    async def of(self, url: str, request: Request, session: Session) -> Robots:
        origin = origin_of(url)
        entry = self._entries.get(origin) or self._entries.setdefault(origin, _Entry())
        async with entry.lock:
            # A new run reads it anew, so that a shop's change of mind takes effect by the next run.
            is_new_run = entry.robots is not None and request.ticket.run_id not in entry.runs
            if is_new_run or time.monotonic() >= entry.fetch_after:
                await self._refresh(entry, origin, request, session)
        if entry.robots is None:
            # Only the request that tried pays with an attempt.
            raise not_now("robots.txt is unavailable", RETRY_SECONDS)
        return entry.robots

    def forget_old(self) -> None:
        now = time.monotonic()
        self._entries = {
            origin: entry for origin, entry in self._entries.items() if entry.lock.locked() or now < entry.fetch_after
        }

    async def _refresh(self, entry: _Entry, origin: str, request: Request, session: Session) -> None:
        delay = entry.robots.rules.crawl_delay if entry.robots else 0
        try:
            limits = PaceLimits(max(1 / request.rate, delay), request.drop_after, request.priority + 1)
            content = await self._fetch(f"{origin}/robots.txt", limits, session)
        except FetchError as error:
            if error.outcome not in RETRIED | {Outcome.BAD_ENCODING}:
                raise
            entry.robots, entry.fetch_after = None, time.monotonic() + RETRY_SECONDS
            speaks_for_itself = error.outcome in (Outcome.THROTTLED, Outcome.UNREACHABLE)
            outcome = error.outcome if speaks_for_itself else Outcome.ROBOTS_UNAVAILABLE
            raise FetchError(outcome, f"robots.txt: {error.detail}", error.retry_after) from None
        entry.robots = Robots(RobotsRules(content), pack(content))
        entry.runs.append(request.ticket.run_id)
        entry.fetch_after = time.monotonic() + FRESH_SECONDS

    async def _fetch(self, url: str, limits: PaceLimits, session: Session) -> bytes:
        """As RFC 9309 has it: a 4xx or endless redirects allow all, and a 5xx allows nothing yet."""
        for _ in range(MAX_REDIRECTS + 1):
            async with self._hosts.of(url).visit(session.call(url, lambda _: MAX_ROBOTS_BYTES), limits) as answer:
                session.remember(url, answer)
                try:
                    target = next_hop(url, answer)
                except FetchError:
                    break
            if target is None:
                failure = failure_of(answer.status, answer.headers.get("retry-after"))
                if failure is None:
                    return inflate(answer.raw, answer.headers.get("content-encoding", ""), MAX_ROBOTS_BYTES + 1)
                if failure.outcome in RETRIED:
                    raise failure
                break
            url = target
        return b""
