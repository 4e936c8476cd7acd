"""Undoes a shop's compression, within a limit, and only where the stream itself says that it is whole.

HTTP clients decode as far as the bytes go, and so pass half a page off as a page.
"""

import zlib
from collections.abc import Callable, Sequence
from io import SEEK_CUR, BytesIO
from typing import TYPE_CHECKING

import brotli  # type: ignore[import-untyped]
import zstandard

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.errors import BadRecordError

if TYPE_CHECKING:
    from zlib import _Decompress

ENDS_EARLY = "ends early"
MAX_LAYERS = 5
GZIP_MAGIC = b"\x1f\x8b"
_GZIP_STEP = 2**14  # what follows a member is copied, so many small members must not each copy the whole
_ZSTD_STEP = 2**7  # its decoder takes no limit, and this much gives at most 4 MiB
_Decoded = tuple[bytes, bool]  # and whether the stream is whole


class CodingError(BadRecordError):
    """The fault is the shop's."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome


def decode(raw: bytes, codings: Sequence[str], limit: int) -> bytes:
    """At most `limit` bytes. The codings are in the order in which they were applied."""
    if len(codings) > MAX_LAYERS:
        raise CodingError(Outcome.BAD_ENCODING, f"the body is compressed {len(codings)} times")
    body, was_over = raw, False
    for coding in reversed(codings):
        try:
            body, is_whole = DECODERS[coding](body, limit)
        except (zlib.error, brotli.error, zstandard.ZstdError):
            raise CodingError(Outcome.BAD_ENCODING, f"the body is not valid {coding}") from None
        if not is_whole and len(body) < limit:
            if was_over:
                raise CodingError(Outcome.TOO_LARGE, "the body is too large between two of its codings")
            raise CodingError(Outcome.NETWORK_ERROR, f"its {coding} {ENDS_EARLY}")
        was_over = len(body) >= limit
    return body[:limit]


def _gzip(raw: bytes, limit: int) -> _Decoded:
    """Whatever follows the last member is ignored, as browsers do."""
    source, body = BytesIO(raw), bytearray()
    while True:
        decoder, start = zlib.decompressobj(16 + zlib.MAX_WBITS), len(body)
        while not decoder.eof and len(body) < limit and (step := source.read(_GZIP_STEP)):
            body += decoder.decompress(step, limit - len(body))
        if len(body) >= limit:
            return bytes(body), False
        if not decoder.eof:
            member = body[start:]
            trailer = zlib.crc32(member).to_bytes(4, "little") + len(member).to_bytes(4, "little")
            return bytes(body), _lacks_only(trailer, decoder)
        end = source.seek(-len(decoder.unused_data), SEEK_CUR)
        if raw[end : end + 2] not in (GZIP_MAGIC, GZIP_MAGIC[:1]):
            return bytes(body), True


def _deflate(raw: bytes, limit: int) -> _Decoded:
    """It should have zlib's header, but some servers send it bare."""
    try:
        body = (decoder := zlib.decompressobj()).decompress(raw, limit)
    except zlib.error:
        return (decoder := zlib.decompressobj(-zlib.MAX_WBITS)).decompress(raw, limit), decoder.eof
    return body, decoder.eof or _lacks_only(zlib.adler32(body).to_bytes(4, "big"), decoder)


def _lacks_only(trailer: bytes, decoder: "_Decompress") -> bool:
    """Some servers leave out the checksum. zlib takes the rest of the right one only after the stream's last block."""
    for sent in range(len(trailer)):
        trial = decoder.copy()
        try:
            if not trial.decompress(trailer[sent:], 1) and trial.eof:
                return True
        except zlib.error:
            continue
    return False


def _brotli(raw: bytes, limit: int) -> _Decoded:
    decoder = brotli.Decompressor()
    return decoder.process(raw, output_buffer_limit=limit), decoder.is_finished()


def _zstd(raw: bytes, limit: int) -> _Decoded:
    source, body, context = BytesIO(raw), bytearray(), zstandard.ZstdDecompressor()
    while True:
        decoder = context.decompressobj()
        while not decoder.eof and len(body) < limit and (step := source.read(_ZSTD_STEP)):
            body += decoder.decompress(step)
        if not decoder.eof or source.seek(-len(decoder.unused_data), SEEK_CUR) == len(raw):
            return bytes(body), decoder.eof


DECODERS: dict[str, Callable[[bytes, int], _Decoded]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
