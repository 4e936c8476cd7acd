"""One HTTP exchange with one host, over that host's own pool of connections."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cache
from importlib.metadata import version
from typing import Any

import httpcore
import httpx
from socksio import SOCKSError

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.runtime.tls import accepting_any_form
from evercrawl_core.web.address_guard import AddressError, AddressGuard
from evercrawl_core.web.robots import AGENT
from evercrawl_core.web.urls import authority_of, hostname_of, origin_of
from evercrawl_fetcher.body import ACCEPT_ENCODING, BodyReader
from evercrawl_fetcher.direct_connection import ERRORS, KEEPALIVE_SECONDS, DirectConnection
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpRequest, HttpResponse

FETCH_SECONDS = 30
CONNECT_SECONDS = 10
ADDRESS_SECONDS = 60
MAX_PROXY_TRIES = 3
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # trusts nothing, and so loads no certificates
Trace = Callable[[str, Any], Awaitable[None]]


def user_agent(contact: str | None) -> str:
    return contact or f"{AGENT}/{version('evercrawl')} (price monitor; obeys robots.txt)"


@cache
def _tls_context() -> ssl.SSLContext:
    context = accepting_any_form(httpx.create_ssl_context())
    context.set_alpn_protocols(["http/1.1"])
    return context


class Connections:
    """Each serves one request at a time: in a shared pool, a busy process saw some wait until they timed out."""

    def __init__(self, guard: AddressGuard, agent: str, bodies: BodyReader) -> None:
        self._guard = guard
        self._bodies = bodies
        self._headers = {
            "user-agent": agent,
            "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "accept-encoding": ACCEPT_ENCODING,
        }
        self._direct: dict[str, list[DirectConnection]] = {}  # those that are idle, by origin
        self._proxied: dict[tuple[str, str], list[httpx.AsyncHTTPTransport]] = {}
        self._addresses: dict[str, tuple[float, list[str]]] = {}
        self._proxy_turn = 0

    async def destination_of(self, call: HttpRequest) -> str | None:
        """The address and port that the call will reach, where known. Raises FetchError if that is not allowed."""
        try:
            addresses = await self._addresses_of(hostname_of(call.url))
        except FetchError as error:
            if call.proxies and error.outcome == Outcome.UNREACHABLE:
                return None  # the proxy may know the name
            raise
        return f"{addresses[0]}:{_port_of(call.url) or call.url.partition(':')[0]}"

    async def exchange(self, call: HttpRequest, trace: Trace) -> HttpResponse:
        try:
            async with AsyncExitStack() as borrowed, asyncio.timeout(FETCH_SECONDS):
                response = await (self._open_by_proxy if call.proxies else self._open)(call, trace, borrowed)
                try:
                    raw = await self._bodies.read(response, 0 if call.method == "HEAD" else call.limit_for(response))
                    return HttpResponse(response.status_code, response.headers, raw)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise FetchError(Outcome.TIMEOUT, f"no whole answer within {FETCH_SECONDS} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, *ERRORS) as error:
            raise FetchError(Outcome.NETWORK_ERROR, _cause(error)) from None

    async def close(self) -> None:
        for connection in [one for idle in self._direct.values() for one in idle]:
            await connection.aclose()
        for transport in [one for idle in self._proxied.values() for one in idle]:
            await transport.aclose()

    async def _open(self, call: HttpRequest, trace: Trace, borrowed: AsyncExitStack) -> httpx.Response:
        origin, hostname = origin_of(call.url), hostname_of(call.url)
        scheme, target = origin.partition(":")[0], call.url[len(origin) :].encode()
        idle = self._direct.setdefault(origin, [])
        connection = idle.pop() if idle else DirectConnection()
        borrowed.callback(idle.append, connection)
        addresses = await self._addresses_of(hostname)
        for address in list(addresses):
            url = httpcore.URL(scheme=scheme, host=address, port=_port_of(call.url), target=target)
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await connection.open(
                        url.origin, _tls_context() if scheme == "https" else None, hostname.rstrip(".")
                    )
            except OSError as error:
                cause = _unless_untrusted(error)
                addresses.append(addresses.pop(addresses.index(address)))  # the next request starts elsewhere
            else:
                headers = self._headers_of(call)
                return await connection.send(
                    httpcore.Request(
                        call.method, url, headers=headers, content=call.content, extensions={"trace": trace}
                    )
                )
        raise FetchError(Outcome.UNREACHABLE, f"cannot connect to {authority_of(call.url)}: {cause}")

    async def _open_by_proxy(self, call: HttpRequest, trace: Trace, borrowed: AsyncExitStack) -> httpx.Response:
        """Each call takes the next proxy, and passes over those that are down."""
        self._proxy_turn += 1
        for step in range(min(len(call.proxies), MAX_PROXY_TRIES)):
            proxy = httpx.URL(call.proxies[(self._proxy_turn + step) % len(call.proxies)])
            try:
                address = (await self._addresses_of(proxy.host))[0]
                # A proxy that speaks TLS must be called by its name, and its certificate vouches for its address.
                transport = self._borrow(
                    borrowed,
                    origin_of(call.url),
                    str(proxy if proxy.scheme == "https" else proxy.copy_with(host=address)),
                )
                extensions = {"trace": trace, "timeout": {"connect": CONNECT_SECONDS}}
                response = await transport.handle_async_request(
                    httpx.Request(
                        call.method,
                        call.url,
                        headers=self._headers_of(call),
                        content=call.content,
                        extensions=extensions,
                    )
                )
            except FetchError as error:
                if error.outcome != Outcome.UNREACHABLE:
                    raise
                cause = error.detail
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
                cause = _unless_untrusted(error)
            else:
                if response.status_code != httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
                    return response
                await response.aclose()
                cause = "it refuses the user name or password"
        raise FetchError(Outcome.UNREACHABLE, f"cannot connect through the proxy {proxy.netloc.decode()}: {cause}")

    def _headers_of(self, call: HttpRequest) -> list[tuple[bytes, bytes]]:
        headers = {"host": authority_of(call.url), **self._headers, **call.headers}
        if call.content or call.method in ("POST", "PUT", "PATCH"):
            headers.setdefault("content-length", str(len(call.content or b"")))
        return [(name.title().encode(), value.encode()) for name, value in headers.items()]

    def _borrow(self, borrowed: AsyncExitStack, origin: str, proxy: str) -> httpx.AsyncHTTPTransport:
        idle = self._proxied.setdefault((origin, proxy), [])
        transport = idle.pop() if idle else _new_transport(origin, proxy)
        borrowed.callback(idle.append, transport)
        return transport

    async def _addresses_of(self, hostname: str) -> list[str]:
        found_at, addresses = self._addresses.get(hostname, (0.0, []))
        if not addresses or time.monotonic() - found_at > ADDRESS_SECONDS:
            try:
                addresses = await self._guard.addresses_of(hostname)
            except AddressError as error:
                raise FetchError(error.outcome, str(error)) from None
            self._addresses[hostname] = (time.monotonic(), addresses)
        return addresses


def _new_transport(origin: str, proxy: str) -> httpx.AsyncHTTPTransport:
    verify = _tls_context() if origin.startswith("https:") else _NO_TLS
    by = httpx.Proxy(proxy, ssl_context=_tls_context() if proxy.startswith("https:") else None)
    return httpx.AsyncHTTPTransport(verify=verify, limits=httpx.Limits(keepalive_expiry=KEEPALIVE_SECONDS), proxy=by)


def _port_of(url: str) -> int | None:
    port = authority_of(url).rpartition("]")[2].partition(":")[2]
    return int(port) if port else None


def _unless_untrusted(error: Exception) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in (cause := _cause(error)):
        raise FetchError(Outcome.TLS_ERROR, cause) from None
    return cause


def _cause(error: BaseException) -> str:
    """The innermost error says it best."""
    words = str(error) or type(error).__name__
    while inner := error.__cause__ or error.__context__:
        error = inner
        words = str(error) if isinstance(error, OSError) and str(error) else words
    return words
