"""A connection is used again only while that is safe, and loses nothing that the shop has sent."""

import asyncio
import socket
import struct

import httpcore
import pytest
import uvloop

from evercrawl_fetcher.direct_connection import DirectConnection

BODY = bytes(range(256)) * 100
ANSWER = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(BODY), BODY)


def reset(peer):
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    peer.close()


@pytest.mark.parametrize(
    ("afterwards", "connections"),
    [(id, 1), (socket.socket.close, 2), (reset, 2), (lambda peer: peer.sendall(b"HTTP/1.1 408 Idle\r\n\r\n"), 2)],
    ids=["kept", "closed", "reset", "unasked"],
)
def test_two_requests_get_their_answers(afterwards, connections):
    async def fetch_twice(listener):
        loop, connection, peers = asyncio.get_running_loop(), DirectConnection(), []
        url = httpcore.URL(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        for turn in range(2):
            await connection.open(url.origin, None, "")
            peers += [listener.accept()[0]] if turn < connections else []
            sending = asyncio.create_task(connection.send(httpcore.Request("GET", url, headers={"Host": "shop"})))
            await loop.run_in_executor(None, peers[-1].recv, 1000)
            peers[-1].sendall(ANSWER)
            if afterwards is reset:
                reset(peers[-1])
            assert await (await sending).aread() == BODY
            if afterwards is not reset:
                afterwards(peers[-1])
        await connection.aclose()
        for peer in peers:
            peer.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        uvloop.run(asyncio.wait_for(fetch_twice(listener), 30))
