"""What copies of one file, or of its backups, have brought. It is then the cluster's, to edit or to remove for good."""

from collections.abc import Iterable
from enum import StrEnum, auto

from evercrawl.copying.rows import AT_ONCE
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_store.cells import Cells
from evercrawl_store.tables import SHELVES, Backend


class Kind(StrEnum):
    SEED = auto()
    PRODUCT = auto()
    RATE = auto()
    OWN_SHOP = auto()
    RULE = auto()


class Ledger:
    def __init__(self, target: Backend, origin: str) -> None:
        self._cells, self._shelf = Cells(target, SHELVES), f"copied {origin}"
        self._earlier = {entry for entry, _ in self._cells.scan([(self._shelf,)])}

    @property
    def has_earlier_copies(self) -> bool:
        return bool(self._earlier)

    def is_new(self, kind: Kind, name: str) -> bool:
        return f"{kind} {name}" not in self._earlier

    async def note(self, kind: Kind, names: Iterable[str]) -> None:
        await for_each(names, lambda name: self._cells.put((self._shelf, f"{kind} {name}"), {}), AT_ONCE)
