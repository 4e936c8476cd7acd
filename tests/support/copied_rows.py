"""Reads a table of a SQLite file as Cassandra would hold it."""

from evercrawl_store.cassandra_values import to_cassandra
from evercrawl_store.tables import TABLES

_ONLY_IN_SQLITE = ("stamp", "expires", "price_text", "position")


def rows_for_cassandra(db, name, clauses=""):
    """An INSERT, and the values for it of each row. Its key comes first."""
    present = [column for _, column, *_ in db.execute(f"PRAGMA table_info({name})")]
    table = next((one for one in TABLES if one.name == name and "price_text" in present), None)
    typed = table.typed if table else ()
    plain = [column for column in present if column not in (*_ONLY_IN_SQLITE, *typed)]
    names = ", ".join([*plain, *typed])
    insert = f"INSERT INTO {name} ({names}) VALUES ({', '.join('?' * (len(plain) + len(typed)))}) USING TIMESTAMP ?"
    rows = db.execute(f"SELECT {names.replace('price', 'price_text')}, stamp FROM {name} {clauses}")
    if table:
        rows = ((*row[: len(plain)], *to_cassandra(table, row[len(plain) : -1]), row[-1]) for row in rows)
    return insert, rows
