"""The topic `bases`: the pages that the bodies in `responses` and `pages` are compressed against."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Base:
    url: str
    body: bytes
