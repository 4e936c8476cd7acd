"""Gives the offers and the history in a file of format 1 their typed columns, within the caller's transaction."""

import json
import sqlite3

from evercrawl_store import sqlite_history
from evercrawl_store.history import hour_key
from evercrawl_store.offers import history_columns, latest_columns
from evercrawl_store.sqlite_statements import typed_definitions, upsert
from evercrawl_store.tables import BATCH, OFFERS, SHELVES


def type_the_offers(db: sqlite3.Connection) -> None:
    for definition in typed_definitions(OFFERS):
        db.execute(f"ALTER TABLE offers ADD COLUMN {definition}")
    query = "SELECT rowid, site, bucket, offer_id, stamp, expires, document FROM offers WHERE rowid > ? LIMIT ?"
    last = 0
    while rows := db.execute(query, (last, BATCH)).fetchall():
        db.executemany(upsert(OFFERS, False), [(*row[1:], *latest_columns(json.loads(row[-1]))) for row in rows])
        last = rows[-1][0]


def move_the_history(db: sqlite3.Connection) -> None:
    """Each row keeps its whole document. A few move at a time, so that the next ones reuse their space."""
    db.execute("DROP TABLE run_offers")
    db.execute("ALTER TABLE history RENAME TO old_history")
    for statement in sqlite_history.CREATION:
        db.execute(statement)
    query = """
        SELECT rowid, offer_id, month, run_id, stamp, expires, document FROM old_history ORDER BY rowid LIMIT ?"""
    while rows := db.execute(query, (BATCH,)).fetchall():
        db.execute("DELETE FROM old_history WHERE rowid <= ?", rows[-1][:1])
        for _, *key, stamp, expires, text in rows:
            row = json.loads(text)
            typed = history_columns(row["site"] if row else None, row)
            sqlite_history.put_observation(db, tuple(key), text, stamp, expires, typed)
            if row:
                db.execute(upsert(SHELVES, True), (*hour_key(row["site"], key[-1], row["fetched_at"]), 0, None, "{}"))
    db.execute("DROP TABLE old_history")
    # A withdrawn observation names no site.
    db.execute(
        "UPDATE observed_offers SET site = offers.site FROM offers "
        "WHERE offers.offer_id = observed_offers.offer_id AND observed_offers.site IS NULL"
    )
