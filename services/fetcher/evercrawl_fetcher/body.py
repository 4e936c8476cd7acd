"""Reads a body and undoes its Content-Encoding, within the stated sizes."""

import asyncio
import re
from contextlib import AsyncExitStack

import httpx

from evercrawl_core.contracts.codings import DECODERS, ENDS_EARLY, CodingError, decode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import MAX_PACKED_BYTES, kept_as_packed, pack
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpResponse

ACCEPT_ENCODING = "gzip, deflate, br"
SMALL_BYTES = 2**16
LARGE_BYTES = 2 * 2**20
LARGE_AT_ONCE = 6
# A body must bring this much in each such span, or it is a stream that never ends.
TRICKLE_BYTES, TRICKLE_SECONDS = 10_000, 10
# Any other name, such as "none" or "utf-8", means nothing, and browsers take the body as it is.
_OTHER_CODINGS = frozenset("aes128gcm bzip2 compress dcb dcz exi lz4 lzma pack200-gzip sdch x-compress xz".split())


class BodyReader:
    """One for a process. Few large bodies are read or inflated at once, which bounds its memory."""

    def __init__(self) -> None:
        self._reading = asyncio.Semaphore(LARGE_AT_ONCE)
        self._inflating = asyncio.Semaphore(2)

    async def read(self, response: httpx.Response, limit: int) -> bytes:
        """Raw, because httpx would inflate it without bound."""
        if not limit:
            return b""
        chunks, size, size_at_deadline, loop = [], 0, 0, asyncio.get_running_loop()
        try:
            async with AsyncExitStack() as turn, asyncio.timeout(TRICKLE_SECONDS) as deadline:
                async for chunk in response.aiter_raw():
                    chunks.append(chunk)
                    size += len(chunk)
                    if size > limit:
                        break
                    if size - len(chunk) <= LARGE_BYTES < size:
                        deadline.reschedule(None)
                        await turn.enter_async_context(self._reading)
                    if size - size_at_deadline >= TRICKLE_BYTES or deadline.when() is None:
                        deadline.reschedule(loop.time() + TRICKLE_SECONDS)
                        size_at_deadline = size
        except TimeoutError:
            raise FetchError(Outcome.TOO_SLOW, f"the body stalls or never ends, after {size} bytes") from None
        if not size and _promises_a_stream(response):
            raise FetchError(Outcome.NETWORK_ERROR, f"its body {ENDS_EARLY}")
        return b"".join(chunks)

    async def pack(self, answer: HttpResponse, limit: int, *, may_keep_gzip: bool) -> bytes:
        """Kafka's client applies its size limit before its own compression, so bodies are compressed here."""
        encoding = answer.headers.get("content-encoding", "")
        if len(answer.raw) > limit:
            raise _too_large(limit)
        if may_keep_gzip and encoding == "gzip" and (kept := kept_as_packed(answer.raw)):
            return kept
        if len(answer.raw) < SMALL_BYTES and len(body := inflate(answer.raw, encoding, LARGE_BYTES)) < LARGE_BYTES:
            return pack(body)
        async with self._inflating:
            return await asyncio.to_thread(lambda: pack_whole(inflate(answer.raw, encoding, limit + 1), limit))


def inflate(raw: bytes, content_encoding: str, limit: int) -> bytes:
    """At most `limit` bytes, however far the body would inflate."""
    names = re.findall(r"[\w-]+", content_encoding.lower())
    if unasked := _OTHER_CODINGS.intersection(names):
        raise FetchError(Outcome.BAD_ENCODING, f"the Content-Encoding {min(unasked)!r} was not asked for")
    try:
        return decode(raw, [name for name in names if name in DECODERS], limit) if raw else b""
    except CodingError as error:
        raise FetchError(error.outcome, str(error)) from None


def pack_whole(body: bytes, limit: int) -> bytes:
    if len(body) > limit:
        raise _too_large(limit)
    packed = pack(body)
    if len(packed) > MAX_PACKED_BYTES:
        raise FetchError(Outcome.TOO_LARGE, f"the body is over {MAX_PACKED_BYTES // 2**20} MiB compressed")
    return packed


def _promises_a_stream(response: httpx.Response) -> bool:
    """No compressed stream is empty. But some servers label an empty body so, and then state its end."""
    headers = response.headers
    is_framed = "content-length" in headers or "transfer-encoding" in headers
    return response.status_code == httpx.codes.OK and not is_framed and headers.get("content-encoding") in DECODERS


def _too_large(limit: int) -> FetchError:
    return FetchError(Outcome.TOO_LARGE, f"the body is over {limit // 2**20} MiB")
