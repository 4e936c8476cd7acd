"""Spends a limited budget on the URL patterns that bring products first.

A listing's pages come one at a time, which leaves the host's window nearly empty. Filters would otherwise fill it.
"""

from enum import IntEnum, auto

from evercrawl_scheduler.discovery.traps import BASE_ROOM, BRANCH_COST, MIN_TRIAL, is_likely_trap, is_promising
from evercrawl_scheduler.discovery.url_shapes import PAGE_NUMBER
from evercrawl_scheduler.state.rows import ShapeKind, ShapeRow

FREE_SHARE = 0.02  # of a budget may go to any shape, so that a generous one slows nothing down
PAGING_LEAD = 3 * BRANCH_COST  # a listing's pages count as barren until their products are in


class Rank(IntEnum):
    """Each waits until those above it have nothing queued and nothing in flight."""

    PROVEN = auto()
    UNTRIED = auto()
    BARREN = auto()
    UNTRIED_FILTER = auto()
    BARREN_FILTER = auto()


def rooms_by_priority(shapes: list[ShapeRow], rooms: dict[str, int], count: int, budget: float) -> dict[str, int]:
    """Narrows `rooms`, the requests that each shape may send by its id, to the shapes of the best rank."""
    has_products = any(shape.products for shape in shapes)
    ranks = {shape.id: _rank(shape, has_products) for shape in shapes}
    unproven = sum(_tried(shape) + _in_flight(shape) for shape in shapes if ranks[shape.id] != Rank.PROVEN)
    if not rooms or unproven + count <= FREE_SHARE * budget:
        return rooms
    best = min(ranks[shape.id] for shape in shapes if shape.id in rooms or _in_flight(shape))
    peers = [shape for shape in shapes if ranks[shape.id] == best]
    ready = [shape for shape in peers if shape.id in rooms]
    if best not in (Rank.UNTRIED, Rank.UNTRIED_FILTER):
        return {shape.id: rooms[shape.id] for shape in ready}
    # One page of each, and few at a time. The longest queue is the likeliest to be of products.
    idle = sorted((shape for shape in ready if not _in_flight(shape)), key=lambda shape: (_tried(shape), -shape.queued))
    return {shape.id: 1 for shape in idle[: max(BASE_ROOM - sum(map(_in_flight, peers)), 0)]}


def _rank(shape: ShapeRow, has_products: bool) -> Rank:
    has_led_to_products = shape.judged and not shape.spent
    if shape.kind == ShapeKind.GIVEN or has_led_to_products or (shape.products and is_promising(shape)):
        return Rank.PROVEN
    is_paging = shape.kind == ShapeKind.PAGING or shape.name.endswith(PAGE_NUMBER)
    if is_paging and has_products and shape.spent < PAGING_LEAD:
        return Rank.PROVEN
    if is_likely_trap(shape) and shape.kind != ShapeKind.FAR:  # where all pages look alike, products can seem far
        return Rank.BARREN_FILTER if _tried(shape) else Rank.UNTRIED_FILTER
    return Rank.UNTRIED if _tried(shape) < MIN_TRIAL else Rank.BARREN


def _tried(shape: ShapeRow) -> int:
    """An answer that is no page gets no verdict."""
    return max(shape.judged, shape.trust - shape.unjudged)


def _in_flight(shape: ShapeRow) -> int:
    return shape.released + shape.unjudged
