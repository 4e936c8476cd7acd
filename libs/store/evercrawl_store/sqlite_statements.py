"""The SQL for any of the tables."""

from functools import cache

from evercrawl_store.tables import Table


def creation(table: Table) -> list[str]:
    key = ", ".join(table.columns)
    columns = ", ".join((key, "stamp INTEGER", "expires REAL", table.value, *typed_definitions(table)))
    return [
        f"CREATE TABLE {table.name} ({columns}, PRIMARY KEY ({key}))",
        f"CREATE INDEX expiring_{table.name} ON {table.name} (expires) WHERE expires IS NOT NULL",
    ]


def index_creation(index: Table) -> str:
    return f"CREATE INDEX {index.name}_by_{index.partition[0]} ON {index.name} ({', '.join(index.columns)})"


def typed_definitions(table: Table) -> list[str]:
    return [f"{name} {'REAL' if name == 'price' else 'TEXT'}" for name in typed_places(table)]


def typed_places(table: Table) -> dict[str, int]:
    """SQLite has no decimal. So a price is there twice: as a number to compare, and as the exact text."""
    places = {name: place for place, name in enumerate(table.typed)}
    return places | {"price_text": places["price"]} if "price" in places else places


@cache
def upsert(table: Table, always_wins: bool) -> str:
    """It takes the key, the stamp, the expiry, the value and the typed columns."""
    untyped, typed = len(table.columns) + 3, typed_places(table)
    marks = ", ".join(f"?{place + 1}" for place in (*range(untyped), *(untyped + one for one in typed.values())))
    updates = ", ".join(f"{column} = excluded.{column}" for column in ("expires", table.value, *typed))
    return (
        f"INSERT INTO {table.name} VALUES ({marks}) "
        f"ON CONFLICT DO UPDATE SET {updates}, stamp = max(stamp, excluded.stamp)"
        + " WHERE excluded.stamp >= stamp"
        * (not always_wins)
    )


@cache
def query(table: Table, given: int, resumes: bool, descending: bool, is_bounded: bool, is_typed: bool) -> str:
    """Its rows are the stamp, the value and the rest of the key."""
    rest = table.columns[given:] or table.columns[-1:]
    names, beyond = ", ".join(rest), f"{'<' if descending else '>'} ({', '.join('?' * len(rest))})"
    conditions = [
        *table.where(("",) * given),
        *[f"({names}) {beyond}"] * resumes,
        *[f"{table.clustering} BETWEEN ? AND ?"] * is_bounded,
        "coalesce(expires > ?, 1)",
    ]
    typed = {name: name.replace("price", "price_text") if is_typed else "NULL" for name in table.typed}
    read = ", ".join(typed.get(name, name) for name in table.read or [table.value])
    return (
        f"SELECT stamp, {read}, {names} FROM {table.name} WHERE {' AND '.join(conditions)} "
        f"ORDER BY {names}{' DESC' * descending} LIMIT ?"
    )
