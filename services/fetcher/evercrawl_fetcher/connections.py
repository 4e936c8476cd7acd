"""One HTTP exchange with one host, over that host's own pool of connections."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import httpx

from evercrawl_core.outcomes import Outcome
from evercrawl_core.robots import AGENT
from evercrawl_core.urls import authority_of, hostname_of, origin_of
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.body import ACCEPT_ENCODING
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.pace import MAX_CONCURRENCY

FETCH_SECONDS = 30
CONNECT_SECONDS = 10
ADDRESS_SECONDS = 60
Trace = Callable[[str, Any], Awaitable[None]]


@dataclass(frozen=True)
class Answer:
    status: int
    headers: httpx.Headers
    raw: bytes  # as it came, up to just past the limit; empty where the body was not wanted


def user_agent(contact: str | None) -> str:
    return contact or f"{AGENT}/{version('evercrawl')} (price monitor; obeys robots.txt)"


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Connections:
    """httpx's cost for a request grows with its pool, so hosts do not share one."""

    def __init__(self, guard: AddressGuard, agent: str) -> None:
        self._guard = guard
        self._headers = {
            "User-Agent": agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": ACCEPT_ENCODING,
        }
        self._pools: dict[str, httpx.AsyncHTTPTransport] = {}
        self._addresses: dict[str, tuple[float, list[str]]] = {}

    async def addresses_of(self, url: str) -> list[str]:
        hostname = hostname_of(url)
        found_at, addresses = self._addresses.get(hostname, (0.0, []))
        if not addresses or time.monotonic() - found_at > ADDRESS_SECONDS:
            addresses = await self._guard.addresses_of(hostname)
            self._addresses[hostname] = (time.monotonic(), addresses)
        return addresses

    async def get(self, url: str, limit_for: Callable[[httpx.Response], int], trace: Trace) -> Answer:
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                response = await self._open(url, trace)
                try:
                    return Answer(response.status_code, response.headers, await _read(response, limit_for(response)))
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise FetchError(Outcome.TIMEOUT, f"no whole answer within {FETCH_SECONDS} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise FetchError(Outcome.NETWORK_ERROR, _cause(error)) from None

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _open(self, url: str, trace: Trace) -> httpx.Response:
        origin, addresses = origin_of(url), await self.addresses_of(url)
        if origin not in self._pools:
            limits = httpx.Limits(max_connections=MAX_CONCURRENCY, keepalive_expiry=4)
            is_secure = origin.startswith("https:")
            self._pools[origin] = httpx.AsyncHTTPTransport(verify=is_secure and _tls_context(), limits=limits)
        extensions = {
            "target": url[len(origin) :].encode(),  # exactly as written
            "sni_hostname": hostname_of(url).rstrip("."),
            "timeout": {"connect": CONNECT_SECONDS},
            "trace": trace,
        }
        scheme, authority = origin.partition(":")[0], authority_of(url)
        port = authority.rpartition("]")[2].partition(":")[2]
        for address in list(addresses):
            target = httpx.URL(scheme=scheme, host=address, port=int(port) if port else None)
            request = httpx.Request("GET", target, headers={"Host": authority, **self._headers}, extensions=extensions)
            try:
                return await self._pools[origin].handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                cause = _cause(error)
                if "CERTIFICATE_VERIFY_FAILED" in cause:
                    raise FetchError(Outcome.TLS_ERROR, cause) from None
                addresses.append(addresses.pop(addresses.index(address)))  # the next request starts elsewhere
        raise FetchError(Outcome.UNREACHABLE, f"cannot connect to {authority}: {cause}")


async def _read(response: httpx.Response, limit: int) -> bytes:
    """Raw, because httpx would inflate it without bound."""
    raw = bytearray()
    if limit:
        async for chunk in response.aiter_raw():
            raw += chunk
            if len(raw) > limit:
                break
    return bytes(raw)


def _cause(error: BaseException) -> str:
    """The innermost error says it best."""
    words = str(error) or type(error).__name__
    while inner := error.__cause__ or error.__context__:
        error = inner
        words = str(error) if isinstance(error, OSError) and str(error) else words
    return words
