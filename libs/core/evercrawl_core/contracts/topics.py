"""The topics, as `topics/` describes them."""

import zlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import yaml

from evercrawl_core.contracts.bundled import TOPICS


class Topic(StrEnum):
    SEEDS = "seeds"
    FRONTIER = "frontier"
    REQUESTS = "requests"
    RENDER_REQUESTS = "render-requests"
    RESPONSES = "responses"
    LINKS = "links"
    PAGES = "pages"
    BASES = "bases"
    PRODUCTS = "products"
    PRICE_CHANGES = "price-changes"
    OFFERS = "offers"
    CATALOG = "catalog"
    MATCHES = "matches"
    NOTIFY_RULES = "notify-rules"
    STATUS = "status"
    CHANGELOG = "scheduler-changelog"
    ROSTER = "scheduler-roster"
    SCHEMAS = "schemas"
    DEAD_LETTERS = "dead-letters"


FETCHED_TOPICS = (Topic.REQUESTS, Topic.RENDER_REQUESTS)


@dataclass(frozen=True)
class TopicSpec:
    key: str
    partition_by: str | None  # where a service must know which partition has a name, or that is not the key
    schemas: list[str]
    producers: list[str]
    consumers: list[str]
    partitions: int
    config: dict[str, str]


@cache
def spec_of(topic: Topic) -> TopicSpec:
    manifest = yaml.load((TOPICS / f"{topic}.yaml").read_bytes(), yaml.CSafeLoader)
    notes = manifest["metadata"]["annotations"]
    return TopicSpec(
        key=notes["evercrawl/key"],
        partition_by=notes.get("evercrawl/partition-by"),
        schemas=notes["evercrawl/schemas"].split(", "),
        producers=notes["evercrawl/producers"].split(", "),
        consumers=notes["evercrawl/consumers"].split(", "),
        partitions=manifest["spec"]["partitions"],
        config={name: str(value) for name, value in manifest["spec"]["config"].items()},
    )


def partition_count(topic: Topic, partitions: int) -> int:
    """In an installation of so many partitions."""
    return 1 if spec_of(topic).partitions == 1 else partitions


def partition_of(name: str, partitions: int) -> int:
    return zlib.crc32(name.encode()) % partitions


def key_of(topic: Topic, record: object) -> bytes | None:
    attribute = spec_of(topic).key
    return None if attribute == "none" else str(getattr(record, attribute)).encode()
