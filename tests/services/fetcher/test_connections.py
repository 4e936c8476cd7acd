"""Answers that a shop breaks off by closing the connection."""

import asyncio
from ipaddress import ip_network

import pytest

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.web.address_guard import AddressGuard
from evercrawl_fetcher.body import BodyReader
from evercrawl_fetcher.connections import Connections
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpRequest


async def body_or_outcome(method, answer):
    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n" + answer)
        writer.close()

    async def trace(_name, _info):
        pass

    connections = Connections(AddressGuard([ip_network("127.0.0.1/32")]), "test", BodyReader())
    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        call = HttpRequest(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", lambda _: 1000, method=method)
        try:
            return (await connections.exchange(call, trace)).raw
        except FetchError as error:
            return error.outcome
        finally:
            await connections.close()


@pytest.mark.parametrize(
    ("method", "answer", "expected"),
    [
        ("GET", b"Content-Length: 5\r\n\r\n19", Outcome.NETWORK_ERROR),
        ("GET", b"Transfer-Encoding: chunked\r\n\r\n5\r\n19", Outcome.NETWORK_ERROR),
        ("GET", b"Transfer-Encoding: chunked\r\n\r\n2\r\n19\r\n", Outcome.NETWORK_ERROR),
        ("GET", b"Content-Encoding: gzip\r\n\r\n", Outcome.NETWORK_ERROR),
        ("GET", b"Content-Encoding: gzip\r\nContent-Length: 0\r\n\r\n", b""),
        ("HEAD", b"Content-Encoding: gzip\r\n\r\n", b""),
        ("GET", b"\r\n19.99", b"19.99"),
    ],
)
def test_a_body_that_ends_before_its_headers_say_is_a_failure(method, answer, expected):
    assert asyncio.run(body_or_outcome(method, answer)) == expected
