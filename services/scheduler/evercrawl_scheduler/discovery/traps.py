"""Judges each shape of URL by what it brings, so that a trap is cut and a long catalogue is not.

A page has yield if it holds a product that is new to the run, or was the first to link a page with yield. A barren
page costs its shape something, a yield clears the debt, and a shape that has spent its allowance waits for one.
"""

import math

from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeKind, ShapeRow, UrlRow, shape_id

MAX_SHAPES = 300  # of a run. Later ones lose their names, and share one allowance for each kind
MAX_FACETS = 15
MIN_TRIAL = 3  # pages, before a shape counts as barren
FEW = 4  # requests that any shape may have out
MAX_IN_DOUBT = 16  # pages of a likely trap with no verdict yet, or it would grow while the extractors are behind
# Only pages that link something new can make a space endless, so those that do not cost a tenth as much.
BREEDER_COST, LEAF_COST = 10, 1
_ALLOWANCES = {
    ShapeKind.NEAR: 300,
    ShapeKind.FAR: 400,
    ShapeKind.QUERY: 300,
    ShapeKind.RESPELT: 120,
    ShapeKind.FACET: 50,
    ShapeKind.GROWN: BREEDER_COST,
}
# Each of these is bounded in another way: by the shop's own lists, by two links, or by the length of a barren chain.
_NEVER_WAIT = (ShapeKind.GIVEN, ShapeKind.NEAR, ShapeKind.PAGING)
_LIKELY_TRAPS = (ShapeKind.FACET, ShapeKind.RESPELT, ShapeKind.FAR, ShapeKind.GROWN)


def is_parked(shape: ShapeRow) -> bool:
    return shape.kind not in _NEVER_WAIT and _is_spent(shape)


def is_promising(shape: ShapeRow | None) -> bool:
    """Whether a first link into it may well be a product. A missing verdict means unknown."""
    return shape is None or shape.judged < MIN_TRIAL or (shape.products > 0 and not _is_spent(shape))


def is_doubtful(shape: ShapeRow) -> bool:
    return not shape.products and shape.kind in _LIKELY_TRAPS


def room_of(shape: ShapeRow) -> int:
    """How many more of its URLs may go out now."""
    if shape.kind == ShapeKind.GIVEN:
        return shape.queued
    room = FEW + shape.trust - shape.released
    if is_doubtful(shape):
        in_doubt = 1 if shape.kind == ShapeKind.GROWN else MAX_IN_DOUBT
        room = min(room, in_doubt - shape.released - shape.unjudged)
    return 0 if is_parked(shape) else max(min(shape.queued, room), 0)


def _is_spent(shape: ShapeRow) -> bool:
    return shape.spent >= _ALLOWANCES.get(shape.kind, math.inf)


class TrapDetector:
    def __init__(self, state: PartitionState) -> None:
        self._state = state

    def find(self, run: RunRow, host: str, kind: ShapeKind, name: str) -> ShapeRow | None:
        return self._state.shapes[run.run_id].get(shape_id(host, kind, name))

    def shape(self, run: RunRow, host: str, kind: ShapeKind, name: str) -> ShapeRow:
        if found := self.find(run, host, kind, name):
            return found
        shapes = self._state.shapes[run.run_id]
        idle_facets = sum(one.kind == ShapeKind.FACET and not one.products for one in shapes.values())
        if kind == ShapeKind.FACET and idle_facets >= MAX_FACETS:
            name = f"{name.partition('?')[0]}?*"
        if len(shapes) >= MAX_SHAPES and kind != ShapeKind.GIVEN:
            name = "/**?*" if "?" in name else "/**"
        return shapes.setdefault(shape_id(host, kind, name), ShapeRow(run.run_id, host, kind, name))

    def given(self, run: RunRow, host: str, priority: Priority) -> ShapeRow:
        return self.shape(run, host, ShapeKind.GIVEN, str(priority.value))

    def parked(self, run: RunRow) -> list[ShapeRow]:
        return [shape for shape in self._state.shapes[run.run_id].values() if shape.queued and is_parked(shape)]

    def note_answer(self, run: RunRow, row: UrlRow) -> None:
        self._state.shapes[run.run_id][row.shape].trust += 1

    def note_verdict(self, run: RunRow, row: UrlRow, *, is_repeat: bool) -> None:
        shape = self._state.shapes[run.run_id][row.shape]
        shape.judged += 1
        parent = self._state.tables.url(row.backlog, row.parent) if row.product and row.parent else None
        # A product with no code seems new under each longer URL.
        is_its_parents = shape.kind == ShapeKind.GROWN and parent and parent.product
        if row.product and not is_its_parents:
            shape.products += 1
            if parent:
                parent.finds += 1
                self._state.save(parent)
            self.credit(run, row)
        elif not row.has_yield:
            is_astray = shape.kind == ShapeKind.FAR or (shape.kind == ShapeKind.FACET and row.barren > 0)
            is_costly = row.has_bred or is_repeat or is_astray
            shape.spent += BREEDER_COST if is_costly else LEAF_COST
            if is_costly and shape.kind not in _NEVER_WAIT:
                shape.trust //= 4
        self._state.save(shape)

    def credit(self, run: RunRow, row: UrlRow | None) -> None:
        """To a page, and to the pages that led to it."""
        while row and row.run_id == run.run_id and not row.has_yield:
            row.has_yield = True
            self._state.save(row)
            if (shape := self._state.shapes[run.run_id].get(row.shape)) and shape.spent:
                shape.spent = 0
                self._state.save(shape)
            row = self._state.tables.url(row.backlog, row.parent) if row.parent else None

    def forget(self, run: RunRow) -> None:
        for shape in self._state.shapes.pop(run.run_id, {}).values():
            self._state.delete(shape)
