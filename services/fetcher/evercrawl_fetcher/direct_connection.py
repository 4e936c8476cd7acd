"""One connection to a shop, with no proxy. httpx's transport would add a pool and anyio, and double a fetch's CPU."""

import asyncio
import select
import ssl
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

import httpcore
import httpx

KEEPALIVE_SECONDS = 4
ERRORS = (httpcore.NetworkError, httpcore.ProtocolError)


class DirectConnection:
    """It serves one request at a time, and is opened again when the shop has closed it."""

    def __init__(self) -> None:
        self._http: httpcore.AsyncHTTP11Connection | None = None

    async def open(self, origin: httpcore.Origin, tls: ssl.SSLContext | None, hostname: str) -> None:
        """Unless it is still open to that address. Raises OSError."""
        http = self._http
        if http and http.is_idle() and http.can_handle_request(origin) and not http.has_expired():
            return
        await self.aclose()
        _, socket = await asyncio.get_running_loop().create_connection(
            _Socket, origin.host.decode(), origin.port, ssl=tls, server_hostname=hostname if tls else None
        )
        self._http = httpcore.AsyncHTTP11Connection(origin, socket, KEEPALIVE_SECONDS)

    async def send(self, request: httpcore.Request) -> httpx.Response:
        assert self._http
        response = await self._http.handle_async_request(request)
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.aiter_stream()

    async def aclose(self) -> None:
        await self._response.aclose()


class _Socket(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """Not a `StreamReader`, which drops what it holds at a reset. The caller limits the time of the whole exchange."""

    _transport: asyncio.Transport

    def __init__(self) -> None:
        self._chunks: deque[bytes] = deque()
        self._has_news = asyncio.Event()
        self._is_lost = False
        self._error: Exception | None = None

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._chunks.append(data)
        self._has_news.set()
        if len(self._chunks) > 1:
            self._transport.pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_lost, self._error = True, exc
        self._has_news.set()

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not (self._chunks or self._is_lost):
            self._has_news.clear()
            if not self._transport.is_closing():
                self._transport.resume_reading()
            await self._has_news.wait()
        if self._error and not self._chunks:
            raise httpcore.ReadError from self._error
        chunk = self._chunks.popleft() if self._chunks else b""
        if len(chunk) > max_bytes:
            self._chunks.appendleft(chunk[max_bytes:])
        return chunk[:max_bytes]

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if self._transport.is_closing():
            raise httpcore.WriteError  # what the shop said before it hung up is still read
        if buffer:
            self._transport.write(buffer)

    async def aclose(self) -> None:
        self._transport.abort()

    def get_extra_info(self, info: str) -> Any:
        """While idle, it is readable only if the shop has hung up, or has sent what nobody asked for."""
        if info != "is_readable":
            return None
        if self._chunks or self._is_lost or self._transport.is_closing():
            return True
        poll = select.poll()  # a busy loop may not have looked yet
        poll.register(self._transport.get_extra_info("socket").fileno(), select.POLLIN)
        return bool(poll.poll(0))
