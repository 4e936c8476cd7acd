"""One connection to a shop, with no proxy. httpx's transport would add a pool and anyio, and double a fetch's CPU."""

import asyncio
import select
import ssl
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
        streams = await asyncio.open_connection(
            origin.host.decode(), origin.port, ssl=tls, server_hostname=tls and hostname
        )
        self._http = httpcore.AsyncHTTP11Connection(origin, _Socket(*streams), KEEPALIVE_SECONDS)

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


class _Socket(httpcore.AsyncNetworkStream):
    """The caller limits the time of the whole exchange."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._reader.read(max_bytes)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if self._writer.is_closing():
            raise httpcore.WriteError  # what the shop said before it hung up is still read
        if buffer:
            self._writer.write(buffer)

    async def aclose(self) -> None:
        self._writer.transport.abort()

    def get_extra_info(self, info: str) -> Any:
        """While idle, it is readable only if the shop has hung up, or has sent what nobody asked for."""
        if info != "is_readable":
            return None
        if self._writer.is_closing() or self._reader.at_eof() or self._reader._buffer:  # type: ignore[attr-defined]
            return True
        poll = select.poll()
        poll.register(self._writer.get_extra_info("socket").fileno(), select.POLLIN)
        return bool(poll.poll(0))
