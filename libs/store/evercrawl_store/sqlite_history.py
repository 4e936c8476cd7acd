"""In a SQLite file, `history` and `run_offers` are views of one table.

SQLite compresses nothing, and repeats a key in each index. So that table has numbers for the ids of offers and runs.
"""

import math
import sqlite3
from collections.abc import Iterator

from evercrawl_store.observations import WITHDRAWN
from evercrawl_store.tables import BATCH, Key, Typed, bucket_of

_JOINED = """observations
    JOIN observed_offers AS offers ON offers.number = offer
    JOIN observed_runs AS runs ON runs.number = run"""
TABLE = "observations"
CREATION = [
    "CREATE TABLE observed_offers (number INTEGER PRIMARY KEY, offer_id TEXT UNIQUE, site TEXT)",
    "CREATE INDEX observed_by_site ON observed_offers (site)",
    "CREATE TABLE observed_runs (number INTEGER PRIMARY KEY, run_id TEXT UNIQUE)",
    """CREATE TABLE observations (
    offer INTEGER, month TEXT, run INTEGER, bucket INTEGER, stamp INTEGER, expires INTEGER,
    price TEXT, currency TEXT, availability TEXT, fetched_at TEXT, document TEXT)""",
    "CREATE UNIQUE INDEX observations_by_offer ON observations (offer, month, run)",
    "CREATE INDEX observations_by_run ON observations (run, bucket)",
    "CREATE INDEX expiring_observations ON observations (expires) WHERE expires IS NOT NULL",
    f"""CREATE VIEW history AS SELECT
    offer_id, month, run_id, site, CAST(price AS REAL) AS price, price AS price_text, currency, availability,
    fetched_at, stamp, expires, document, observations.rowid AS position
    FROM {_JOINED}""",
    f"""CREATE VIEW run_offers AS SELECT
    run_id, bucket, offer_id, stamp, expires,
    CASE document WHEN '{WITHDRAWN}' THEN document ELSE '{{}}' END AS document
    FROM {_JOINED}""",
]
_REPLACED = ("stamp", "expires", "price", "currency", "availability", "fetched_at", "document")
_UPSERT = f"""
    INSERT INTO observations SELECT offers.number, ?, runs.number, ?, {", ".join("?" * len(_REPLACED))}
    FROM observed_offers AS offers, observed_runs AS runs WHERE offer_id = ? AND run_id = ?
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _REPLACED)}
    WHERE excluded.stamp >= stamp"""
DELETION = """
    DELETE FROM observations WHERE offer = (SELECT number FROM observed_offers WHERE offer_id = ?) AND month = ?
    AND run = (SELECT number FROM observed_runs WHERE run_id = ?) AND stamp <= ?"""


def offer_keys(db: sqlite3.Connection) -> Iterator[Key]:
    query, keys = "SELECT offer_id FROM observed_offers WHERE offer_id > ? ORDER BY offer_id LIMIT ?", [("",)]
    while keys := db.execute(query, (*keys[-1], BATCH)).fetchall():
        yield from keys


def put_observation(
    db: sqlite3.Connection, key: Key, document: str | bytes, stamp: int, expires: float | None, typed: Typed
) -> None:
    (offer_id, month, run_id), (site, *own) = key, typed
    values = month, bucket_of(str(offer_id)), stamp, expires and math.ceil(expires), *own, document, offer_id, run_id
    if not db.execute(_UPSERT, values).rowcount:
        db.execute("INSERT OR IGNORE INTO observed_offers (offer_id, site) VALUES (?, ?)", (offer_id, site))
        db.execute("INSERT OR IGNORE INTO observed_runs (run_id) VALUES (?)", (run_id,))
        db.execute(_UPSERT, values)
