"""Stops following a URL pattern (a shape) that brings no new products, so that a trap is cut and a catalogue is not.

A page has yield if it holds a product that is new to the run, or was the first to link a page with yield. Any other
page is barren, and adds to its shape's cost. A yield resets the cost. A shape whose cost reaches its allowance is
parked until one comes, and its URLs count as `capped` if the run ends first.
"""

import math

from evercrawl_scheduler.discovery.barren_pages import note_lead
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeKind, ShapeRow, UrlRow, shape_id

MAX_SHAPES = 300  # of a run. Later ones lose their names, and share one allowance for each kind
MAX_FACETS = 15  # filters without a product. Later ones share one allowance, since filters combine without end
MIN_TRIAL = 3  # pages, before a shape counts as barren
BASE_ROOM = 4  # requests that any shape may have in flight. Each answer allows one more
TRUST_DIVISOR = 4  # a costly barren page cuts that gain, so that little is in flight when the shape is parked
MAX_IN_DOUBT = 16  # pages of a likely trap with no verdict yet, or it would grow while the extractors are behind
# Only pages that link something new can make a space endless, so those that do not cost a tenth as much.
BRANCH_COST, LEAF_COST = 10, 1
# The likelier a kind is to be a trap, the less it may cost.
_ALLOWANCES = {
    ShapeKind.NEAR: 300,  # it is never parked, but stops counting as promising
    ShapeKind.FAR: 400,  # shared by all such links under one top folder
    ShapeKind.QUERY: 300,  # some shops address every page by a query
    ShapeKind.RESPELT: 120,  # mostly the same page again, under a fresh token
    ShapeKind.FACET: 50,  # for each filter: it only lists its listing's products again
    ShapeKind.GROWN: BRANCH_COST,  # one page that grows again shows that a relative link loops
}
# Each of these is bounded in another way: by the shop's own lists, by two links, or by MAX_DISTANCE.
_NEVER_WAIT = (ShapeKind.GIVEN, ShapeKind.NEAR, ShapeKind.PAGING)
_LIKELY_TRAPS = (ShapeKind.FACET, ShapeKind.RESPELT, ShapeKind.FAR, ShapeKind.GROWN)


def is_parked(shape: ShapeRow) -> bool:
    return shape.kind not in _NEVER_WAIT and _is_spent(shape)


def is_promising(shape: ShapeRow | None) -> bool:
    """Whether a first link into it may well be a product. A missing verdict means unknown."""
    return shape is None or shape.judged < MIN_TRIAL or (shape.products > 0 and not _is_spent(shape))


def is_likely_trap(shape: ShapeRow) -> bool:
    return not shape.products and shape.kind in _LIKELY_TRAPS


def room_of(shape: ShapeRow) -> int:
    """How many more of its URLs may be requested now."""
    if shape.kind == ShapeKind.GIVEN:
        return shape.queued
    room = BASE_ROOM + shape.trust - shape.released
    if is_likely_trap(shape):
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

    def given(self, run: RunRow, host: str, priority: Priority, group: str = "") -> ShapeRow:
        return self.shape(run, host, ShapeKind.GIVEN, f"{priority.value}{group}")

    def parked(self, run: RunRow) -> list[ShapeRow]:
        return [shape for shape in self._state.shapes[run.run_id].values() if shape.queued and is_parked(shape)]

    def note_answer(self, run: RunRow, row: UrlRow) -> None:
        self._state.shapes[run.run_id][row.shape].trust += 1

    def note_verdict(self, run: RunRow, row: UrlRow, *, is_repeat: bool) -> None:
        shape = self._state.shapes[run.run_id][row.shape]
        shape.judged += 1
        parent = self._state.tables.url(row.seed_number, row.parent) if row.product and row.parent else None
        # A product with no code seems new under each longer URL.
        is_its_parents = shape.kind == ShapeKind.GROWN and parent and parent.product
        if row.product and not is_its_parents:
            shape.products += 1
            if parent:
                parent.finds += 1
                self._state.save(parent)
            self.credit(run, row)
        elif not row.has_yield:
            is_far_from_products = shape.kind == ShapeKind.FAR or (shape.kind == ShapeKind.FACET and row.distance > 0)
            is_costly = row.has_new_links or is_repeat or is_far_from_products
            shape.spent += BRANCH_COST if is_costly else LEAF_COST
            if is_costly and shape.kind not in _NEVER_WAIT:
                shape.trust //= TRUST_DIVISOR
        self._state.save(shape)

    def credit(self, run: RunRow, row: UrlRow | None) -> None:
        """Marks a page, and the pages that led to it, as having yield."""
        while row and row.run_id == run.run_id and not row.has_yield:
            row.has_yield = True
            note_lead(self._state, run, row)
            self._state.save(row)
            if (shape := self._state.shapes[run.run_id].get(row.shape)) and shape.spent:
                shape.spent = 0
                self._state.save(shape)
            row = self._state.tables.url(row.seed_number, row.parent) if row.parent else None

    def forget(self, run: RunRow) -> None:
        for shape in self._state.shapes.pop(run.run_id, {}).values():
            self._state.delete(shape)
