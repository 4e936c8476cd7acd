"""Whether an amount labels an option or an extra that the buyer has not chosen."""

from enum import Enum, auto
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Box, Layout

MAX_LEVELS = 5
MAX_PIECES = 8  # of a label, on each side of its amount
MAX_NODES = 60


class Choice(Enum):
    EXTRA = auto()  # a check box that is off
    PASSED_OVER = auto()  # one of a group in which another is selected
    SELECTED = auto()


class Choices:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def of(self, piece: int, shared_depth: int) -> Choice | None:
        box = self._layout.box(piece)
        for outer in box.up_to(max(shared_depth, box.depth - MAX_LEVELS)):
            if len(self._layout.extent(piece, outer, MAX_PIECES)) > MAX_PIECES:
                break
            if self._controls and (controls := self._controls_of(outer)):
                return self._choice(controls[0]) if len(controls) == 1 else None
            if outer.traits & traits.SELECTED:
                return Choice.SELECTED
            if outer.tag in ("li", "button", "a", "div") and self._has_selected_sibling(outer):
                return Choice.PASSED_OVER
        return None

    def _has_selected_sibling(self, box: Box) -> bool:
        if box.parent is None:
            return False
        siblings = (self._layout.box_of(node) for node in islice(box.parent.node.iter(), 12) if node.tag == box.tag)
        return any(
            other.traits & traits.SELECTED and (other.kind == box.kind or box.tag != "div") for other in siblings
        )

    def _controls_of(self, box: Box) -> list[LexborNode]:
        if box.tag == "label" and (named := self._by_id.get(box.node.attrs.get("for") or "")):
            return [named]
        inside = [node for node in islice(box.node.traverse(), MAX_NODES) if node.mem_id in self._controls]
        # A check box that follows a price, such as "Compare", is not about it.
        leading = next((node for node in box.node.iter(include_text=True) if node.is_element_node), None)
        starts = [node.mem_id for node in islice(leading.traverse(), 3)] if leading else []
        return inside if box.tag == "label" or (inside and inside[0].mem_id in starts) else []

    def _choice(self, control: LexborNode) -> Choice | None:
        if "checked" in control.attrs:
            return Choice.SELECTED if control.attrs.get("type") == "radio" else None
        if control.attrs.get("type") == "checkbox":
            return Choice.EXTRA
        return Choice.PASSED_OVER if control.attrs.get("name") in self._settled_groups else None

    @cached_property
    def _controls(self) -> dict[int, LexborNode]:
        fields = self._layout.document.tags["input"]
        return {node.mem_id: node for node in fields if node.attrs.get("type") in ("radio", "checkbox")}

    @cached_property
    def _by_id(self) -> dict[str, LexborNode]:
        return {node.id: node for node in self._controls.values() if node.id}

    @cached_property
    def _settled_groups(self) -> set[str | None]:
        return {node.attrs.get("name") for node in self._controls.values() if "checked" in node.attrs}
