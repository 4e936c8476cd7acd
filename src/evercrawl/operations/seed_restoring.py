"""Hands a cluster the seeds that another scheduler had."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.seeds import RestoredSeed, Seed, SeedPast
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import produce_and_wait

PAGES_PER_RECORD, RECORDS_AT_ONCE = 1000, 200


def send_restored(kafka: Kafka, seeds: Iterable[tuple[Seed, SeedPast]]) -> None:
    """Safe to repeat: the scheduler passes over a seed that it has."""
    records = ((None, encode(part)) for seed, past in seeds for part in parts_of(seed, past))
    while some := list(islice(records, RECORDS_AT_ONCE)):
        produce_and_wait(kafka, Topic.SEEDS, some)


def parts_of(seed: Seed, past: SeedPast) -> Iterator[RestoredSeed]:
    pages = list(past.pages.items())
    for start in range(0, len(pages) or 1, PAGES_PER_RECORD):
        end = start + PAGES_PER_RECORD
        yield RestoredSeed(seed, replace(past, pages=dict(pages[start:end]), has_more=end < len(pages)))
