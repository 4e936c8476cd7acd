"""Compresses a page against a base: other pages of its shop, as a raw dictionary of zstd. The result is a delta."""

import zstandard
from zstandard import ZstdCompressionDict, ZstdCompressionParameters, ZstdCompressor, ZstdDecompressor

from evercrawl_core.errors import BadRecordError

MAX_PAGE_BYTES = 6 * 2**20  # a larger one is left whole
QUICK_LEVEL, TIGHT_LEVEL = 1, 12
_WINDOW_LOG = 25  # the end of a page must still reach the start of its base


class QuickPacker:
    """Indexes its base once, for many pages."""

    def __init__(self, base: bytes) -> None:
        self._parameters = _parameters(QUICK_LEVEL, len(base), len(base) // 8)
        self._dictionary = _dictionary(base)
        self._dictionary.precompute_compress(compression_params=self._parameters)
        self.size = len(base) + 4 * 2**self._parameters.hash_log

    def delta_of(self, page: bytes) -> bytes:
        return ZstdCompressor(dict_data=self._dictionary, compression_params=self._parameters).compress(page)


def tight_delta(page: bytes, base: bytes) -> bytes:
    """A fifth smaller, for twenty times the CPU."""
    size = len(base) + len(page)
    parameters = _parameters(TIGHT_LEVEL, size, size // 4)
    return ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters).compress(page)


def expand(delta: bytes, base: bytes) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(delta) <= MAX_PAGE_BYTES:
            raise BadRecordError(f"a page's delta inflates past {MAX_PAGE_BYTES} bytes")
        return ZstdDecompressor(dict_data=_dictionary(base)).decompress(delta)
    except zstandard.ZstdError as error:
        raise BadRecordError(f"a page's delta is broken: {error}") from error


def _dictionary(base: bytes) -> ZstdCompressionDict:
    return ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def _parameters(level: int, size: int, slots: int) -> ZstdCompressionParameters:
    """A level's own hash table would remember only the end of a large base. The checksum exposes a wrong base."""
    hash_log = max(slots.bit_length(), 12)
    return ZstdCompressionParameters.from_level(
        level, source_size=size, window_log=_WINDOW_LOG, hash_log=hash_log, write_checksum=True
    )
