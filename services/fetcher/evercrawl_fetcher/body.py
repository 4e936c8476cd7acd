"""Undoes a body's Content-Encoding, within the stated sizes."""

from io import BytesIO

import urllib3

from evercrawl_core.outcomes import Outcome
from evercrawl_core.packing import MAX_BODY_BYTES, MAX_PACKED_BYTES, pack
from evercrawl_fetcher.failure import FetchError

ACCEPT_ENCODING = "gzip, deflate, br"


def inflate(raw: bytes, content_encoding: str, limit: int) -> bytes:
    """At most `limit` bytes, however far the body would inflate."""
    codings = [name for name in content_encoding.lower().replace(",", " ").split() if name != "identity"]
    if unknown := [name for name in codings if name not in urllib3.HTTPResponse.CONTENT_DECODERS]:
        raise FetchError(Outcome.BAD_ENCODING, f"unknown Content-Encoding {unknown[0]!r}")
    if not codings or not raw:
        return raw[:limit]
    try:
        reader = urllib3.HTTPResponse(BytesIO(raw), {"content-encoding": ", ".join(codings)}, preload_content=False)
        return reader.read(limit, decode_content=True)
    except urllib3.exceptions.DecodeError:
        raise FetchError(Outcome.BAD_ENCODING, f"the body is not valid {content_encoding}") from None


def pack_body(raw: bytes, content_encoding: str) -> bytes:
    """Kafka's client applies its size limit before its own compression, so bodies are compressed here."""
    body = inflate(raw, content_encoding, MAX_BODY_BYTES + 1) if len(raw) <= MAX_BODY_BYTES else raw
    if len(body) > MAX_BODY_BYTES:
        raise FetchError(Outcome.TOO_LARGE, f"the body is over {MAX_BODY_BYTES // 2**20} MiB")
    packed = pack(body)
    if len(packed) > MAX_PACKED_BYTES:
        raise FetchError(Outcome.TOO_LARGE, f"the body is over {MAX_PACKED_BYTES // 2**20} MiB compressed")
    return packed
