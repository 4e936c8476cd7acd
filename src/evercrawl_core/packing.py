"""The compressed fields of records: bodies, robots.txt and lists of links."""

import hashlib
from collections.abc import Iterable

import zstandard
from w3lib.encoding import html_to_unicode

from evercrawl_core.errors import BadRecordError

MAX_BODY_BYTES = 16 * 2**20
MAX_SITEMAP_BYTES = 50 * 2**20
MAX_PACKED_BYTES = 8 * 2**20


def pack(data: bytes) -> bytes:
    return zstandard.compress(data, 3) if data else b""


def unpack(packed: bytes, limit: int = MAX_BODY_BYTES) -> bytes:
    if not packed:
        return b""
    try:
        if zstandard.frame_content_size(packed) > limit:
            raise BadRecordError(f"a compressed field inflates past {limit} bytes")
        return zstandard.decompress(packed, limit)
    except zstandard.ZstdError as error:
        raise BadRecordError(f"a compressed field is broken: {error}") from error


def body_digest(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()


def pack_links(links: Iterable[str]) -> bytes:
    return pack("\n".join(links).encode())


def unpack_links(packed: bytes) -> list[str]:
    return unpack(packed).decode(errors="replace").split("\n") if packed else []


def html_text(body: bytes, content_type: str = "") -> str:
    return html_to_unicode(content_type, body)[1]
