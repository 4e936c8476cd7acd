"""The tables that both stores have, and what a database must do with them. `schemas/cql` explains each."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

BUCKETS = 64
BATCH = 1000
Key = tuple[str | int, ...]
Typed = tuple[str | None, ...]  # the values of typed columns, as a JSON row spells them


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    partition: tuple[str, ...]
    clustering: str | None = None
    value: str = "document"
    typed: tuple[str, ...] = ()  # further columns, which each write sets with the value
    read: tuple[str, ...] = ()  # if there are any, a read gives these as the value

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of its key."""
        return (*self.partition, self.clustering) if self.clustering else self.partition

    def where(self, key: Key) -> list[str]:
        return [f"{column} = ?" for column in self.columns[: len(key)]]


_PRICED = ("price", "currency", "availability", "fetched_at")
OFFERS = Table(
    "offers",
    ("site", "bucket"),
    "offer_id",
    typed=("state", "market", "url", "name", "sku", "gtin", "variant", *_PRICED),
)
HISTORY = Table(
    "history",
    ("offer_id", "month"),
    "run_id",
    typed=("site", *_PRICED),
    read=("offer_id", "document", "site", *_PRICED),
)
DESCRIPTIONS = Table("descriptions", ("offer_id",), "name", read=("offer_id", "document"))
RUN_OFFERS = Table("run_offers", ("run_id", "bucket"), "offer_id")
ABSENCES = Table("absences", ("run_id",), "url_key")
MISSES = Table("misses", ("offer_id",), "run_id")
CLUES = Table("clues", ("site", "clue"), "offer_id")
UNDECIDED = Table("undecided", ("run_id", "bucket"), "place")
RECEIPTS = Table("receipts", ("id",))
CHANGE_LOG = Table("change_log", ("block",), "slot")
CHANGES = Table("changes", ("scope", "minute"), "place")
RUNS = Table("runs", ("site", "month"), "run_id")
LAST_RUNS = Table("last_runs", ("seed_id",), "site")
SEEDS = Table("seeds", ("seed_id",), "site")
REJECTIONS = Table("rejections", ("seed_id",))
PAGES = Table("pages", ("run_id", "bucket"), "url_key")
OUTCOMES = Table("outcomes", ("run_id", "bucket"), "url_key")
RUN_URLS = Table("run_urls", ("run_id", "outcome", "block"), "number")
JOBS = Table("api_jobs", ("queue",), "name")
BODIES = Table("bodies", ("digest",), value="body")
PAGE_BODIES = Table("page_bodies", ("digest",), "term", "body")
HELD_BODIES = Table("held_bodies", ("name",))
BASES = Table("page_bases", ("digest",), value="body")
HOST_BASES = Table("host_bases", ("host",), "name")
READINGS = Table("readings", ("page",), value="record")
CATALOG = Table("catalog", ("bucket",), "id")
CATALOG_STATE = Table("catalog_state", ("shelf",), "name")
SHORTLISTS = Table("shortlists", ("site", "bucket"), "offer_id")
MATCHES = Table("matches", ("site", "bucket"), "offer_id")
PRODUCT_MATCHES = Table("product_matches", ("product_id",), "offer")
OWN_PRICES = Table("own_prices", ("product_id",), "at")
JOURNAL = Table("journal", ("block",), "name")
NOTIFY_RULES = Table("notify_rules", ("shelf",), "name")
DELIVERIES = Table("deliveries", ("rule",), "destination")
SHELVES = Table("shelves", ("shelf",), "name")  # the rows of PartitionIndex, and small marks of progress
TABLES = [value for value in list(globals().values()) if isinstance(value, Table)]

# The rows of two of these by another column, to scan. The database keeps each index, so no writer can forget it.
SEEDS_BY_SITE = Table("seeds", ("site",), "seed_id")
RUNS_BY_ID = Table("runs", ("run_id",), "site")
INDEXES = [SEEDS_BY_SITE, RUNS_BY_ID]


class Row(NamedTuple):
    name: str  # the last part of its key
    value: Any
    stamp: int


class Backend(Protocol):
    """Of two writes to a row the higher stamp wins, so each is safe to repeat. A key may name a whole partition."""

    async def put(
        self, table: Table, key: Key, value: str | bytes, stamp: int | None, seconds: int = 0, typed: Typed = ()
    ) -> None:
        """With no stamp, the database's own clock gives one. It expires after `seconds`, or with 0 never."""

    async def put_first(self, table: Table, key: Key, value: str) -> bool:
        """Only where there is no such row. Returns whether the row now has this value."""

    async def delete(self, table: Table, key: Key, stamp: int) -> None:
        """Unless it was written with a higher stamp."""

    async def fetch(
        self, table: Table, key: Key, after: str | None = None, *, descending: bool = False, limit: int = BATCH
    ) -> list[Row]:
        """The read for services. Like the writes, it raises UnavailableError in an outage."""

    def scan(
        self,
        table: Table,
        keys: Iterable[Key] | None = None,
        *,
        after: str | None = None,
        descending: bool = False,
        batch: int = BATCH,
        within: tuple[str, str] | None = None,
    ) -> Iterator[Row]:
        """A stream of these keys' rows, or of all. It raises FatalError.

        `after` applies to the first key. `within` is the first and the last name that is wanted of each partition.
        """

    def commit(self) -> None: ...

    def close(self) -> None: ...


def in_bucket(owner: str, name: str) -> Key:
    return owner, bucket_of(name), name


def bucket_of(name: str) -> int:
    return zlib.crc32(name.encode()) % BUCKETS


def buckets(owner: str, first: int = 0) -> Iterator[Key]:
    return ((owner, number) for number in range(first, BUCKETS))


def month_of(run_id: str) -> str:
    return run_id[:6]
