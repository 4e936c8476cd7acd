"""The topic `schemas`, which `init` fills."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Installation:
    partitions: int


@dataclass(frozen=True, slots=True)
class PublishedSchema:
    definition: str
