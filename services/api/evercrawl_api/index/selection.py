"""Walks a table of the index in some order, a window at a time, so that no query takes long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evercrawl_api.index.tables import Tables

WINDOW = 20_000
Position = Sequence[str | float | None]  # the value that it is sorted by, and the id
Step = tuple[list[tuple[Position, tuple[str, ...]]], Position | None]  # rows, and how far it has looked


@dataclass
class Conditions:
    texts: list[str] = field(default_factory=list)
    values: list[object] = field(default_factory=list)

    def add(self, text: str, *values: object) -> None:
        self.texts.append(text)
        self.values += values

    def __add__(self, other: "Conditions") -> "Conditions":
        return Conditions(self.texts + other.texts, self.values + other.values)

    def __str__(self) -> str:
        return " AND ".join(self.texts) or "1"


@dataclass
class Selection:
    """All names are the code's own, and users' text is only ever a value."""

    table: str
    columns: str
    order: str  # with a minus for descending
    id: str = "id"
    scope: Conditions = field(default_factory=Conditions)  # what an index narrows it to
    filters: Conditions = field(default_factory=Conditions)
    is_few: bool = False  # the filters name its rows, so it is faster to sort those than to walk

    def steps(self, tables: Tables, after: Position | None, count: int) -> Iterator[Step]:
        """Rows that lack the value come last, in either direction."""
        if after is None or after[0] is not None:
            yield from self._walk(tables, after, count, has_value=True)
            after = None
        yield from self._walk(tables, after, count, has_value=False)

    def _walk(self, tables: Tables, after: Position | None, count: int, *, has_value: bool) -> Iterator[Step]:
        column, is_descending = self.order.lstrip("-"), self.order.startswith("-")
        keys, first = [column, self.id] if has_value else [self.id], 0 if has_value else 1
        key, marks = f"({', '.join(keys)})", f"({', '.join('?' * len(keys))})"
        order = ", ".join(name + " DESC" * is_descending for name in keys)
        source = self.table + " NOT INDEXED" * self.is_few
        beyond, up_to = ("<", ">=") if is_descending else (">", "<=")

        def span(start: Position | None, end: Position | None) -> Conditions:
            bounds = Conditions()
            # A bound leaves out nulls by itself, and with both conditions SQLite would start from the null's.
            if not (has_value and (start or end)):
                bounds.add(f"{column} IS {'NOT ' * has_value}NULL")
            for position, sign in ((start, beyond), (end, up_to)):
                if position:
                    bounds.add(f"{key} {sign} {marks}", *position[first:])
            return self.scope + bounds

        while True:
            end = None
            if self.filters.texts and not self.is_few:
                rest = span(after, None)
                query = (
                    f"SELECT {column}, {self.id} FROM {source} WHERE {rest} ORDER BY {order} LIMIT 1 OFFSET {WINDOW}"
                )
                end = next(iter(tables.read(query, *rest.values)), None)
            chosen = span(after, end) + self.filters
            query = f"SELECT {column}, {self.id}, {self.columns} FROM {source} WHERE {chosen} ORDER BY {order} LIMIT ?"
            rows = [(row[:2], row[2:]) for row in tables.read(query, *chosen.values, count)]
            after = rows[-1][0] if len(rows) == count else end
            yield rows, after
            if after is None:
                return
