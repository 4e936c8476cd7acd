"""A body in `responses` or `pages` that is a delta against a record of the topic `bases`."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from evercrawl_core.errors import BadRecordError

MAGIC = b"EvD1"
_HEADER = struct.Struct(">4s32sIqII")


class BasePlace(NamedTuple):
    offset: int
    checksum: int  # the CRC-32 of its body, since a topic that is made anew repeats its offsets


NOWHERE = BasePlace(-1, 0)  # such a body always carries its base


@dataclass(frozen=True, slots=True)
class BasedBody:
    digest: bytes  # of the body as the fetcher packed it
    whole_size: int  # of the same
    place: BasePlace
    base: bytes  # packed. Empty in Kafka, and filled in for the service that reads the record
    delta: bytes

    @classmethod
    def within(cls, packed: bytes) -> "BasedBody | None":
        if not packed.startswith(MAGIC):
            return None
        if len(packed) < _HEADER.size:
            raise BadRecordError("a page's delta is cut short")
        _, digest, whole_size, offset, checksum, base_size = _HEADER.unpack_from(packed)
        end = _HEADER.size + base_size
        return cls(digest, whole_size, BasePlace(offset, checksum), packed[_HEADER.size : end], packed[end:])

    def __bytes__(self) -> bytes:
        return _HEADER.pack(MAGIC, self.digest, self.whole_size, *self.place, len(self.base)) + self.base + self.delta
