"""The compressed fields of records: bodies, robots.txt and lists of links."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache, partial
from io import BytesIO
from itertools import islice

import zstandard
from isal import igzip, isal_zlib
from w3lib.encoding import html_to_unicode

from evercrawl_core.contracts.based_body import BasedBody
from evercrawl_core.contracts.codings import CodingError, decode
from evercrawl_core.contracts.deltas import MAX_PAGE_BYTES, expand
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.errors import BadRecordError

MAX_BODY_BYTES = 16 * 2**20
MAX_SITEMAP_BYTES = 50 * 2**20
MAX_PACKED_BYTES = 8 * 2**20
_CHUNK = 2**20
_PLAIN_GZIP = b"\x1f\x8b\x08\0"  # with no name and no comment


def pack(data: bytes) -> bytes:
    return zstandard.compress(data, 3) if data else b""


def kept_as_packed(gzipped: bytes) -> bytes | None:
    """A shop's own gzip, if its ends look right: inflating and packing it anew would cost a fifth of a page's CPU."""
    stated_size = int.from_bytes(gzipped[-4:], "little")
    if not gzipped.startswith(_PLAIN_GZIP) or not len(gzipped) < stated_size <= MAX_PACKED_BYTES:
        return None
    return _PLAIN_GZIP + bytes(4) + gzipped[8:]  # without its time, so that equal bodies stay equal


def unpack(packed: bytes, limit: int = MAX_BODY_BYTES) -> bytes:
    if not packed:
        return b""
    if packed.startswith(_PLAIN_GZIP):
        return gunzip(packed, limit)
    if based := BasedBody.within(packed):
        return expand(based.delta, _unpacked_base(based.base))
    try:
        if zstandard.frame_content_size(packed) > limit:
            raise BadRecordError(f"a compressed field inflates past {limit} bytes")
        return zstandard.decompress(packed, limit)
    except zstandard.ZstdError as error:
        raise BadRecordError(f"a compressed field is broken: {error}") from error


@lru_cache(8)
def _unpacked_base(packed: bytes) -> bytes:
    if not packed or BasedBody.within(packed):
        raise BadRecordError("a page's delta lacks its base")
    return unpack(packed, MAX_PAGE_BYTES)


def gunzip(gzipped: bytes, limit: int) -> bytes:
    try:
        with igzip.open(BytesIO(gzipped)) as file:  # type: ignore[no-untyped-call]
            body = b"".join(islice(iter(partial(file.read, _CHUNK), b""), limit // _CHUNK + 1))
    except (OSError, EOFError, isal_zlib.error):  # type: ignore[misc]
        body = decode(gzipped, ["gzip"], limit + 1)  # slower, but it tells a flaw that is harmless from a cut
    if len(body) > limit:
        raise CodingError(Outcome.TOO_LARGE, f"the body is over {limit // 2**20} MiB")
    return body


def body_digest(packed: bytes) -> str:
    """A delta has that of the body that it was made from."""
    based = BasedBody.within(packed)
    return based.digest.hex() if based else hashlib.sha256(packed).hexdigest()


def whole_size(packed: bytes) -> int:
    """Packed, but with no base."""
    based = BasedBody.within(packed)
    return based.whole_size if based else len(packed)


def pack_links(links: Iterable[str]) -> bytes:
    return pack("\n".join(links).encode())


def unpack_links(packed: bytes) -> list[str]:
    return unpack(packed).decode(errors="replace").split("\n") if packed else []


def html_text(body: bytes, content_type: str = "") -> str:
    return html_to_unicode(content_type, body)[1]
