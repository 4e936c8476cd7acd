"""A page as a row of text pieces, each inside its boxes. Boxes are made only for the pieces that are asked about."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate, compress, count
from operator import attrgetter

from selectolax.lexbor import LexborNode

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.document import Document
from evercrawl_extraction.limits import at_most
from evercrawl_extraction.money import with_plain_separators
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.button_labels import label_buttons
from evercrawl_extraction.visible.streamed_parts import is_inside, place_streamed_parts

MAX_PIECES = 100_000
MAX_LISTS = 20
MAX_LEVELS = 60  # that a walk goes up
_UNSEEN = ("script", "style", "svg", "noscript", "select", "textarea", "iframe")
_INLINE = frozenset(
    "span a b strong i em s del strike ins sup sub small big bdi font u abbr mark data meta nobr label td th dt dd "
    "input".split()
)
_INVISIBLE = re.compile(r"[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_STRIKING_RULE = re.compile(r"(?:^|[,}>\s])[a-z]*\.([\w-]+)\s*(?=,|$)")


class Box:
    __slots__ = ("_link", "_striking_classes", "_traits", "depth", "node", "parent", "tag")

    def __init__(self, node: LexborNode, parent: "Box | None", striking_classes: frozenset[str]) -> None:
        self._striking_classes = striking_classes
        self._traits: int | None = None
        self.node = node
        self.tag = node.tag or ""
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 1
        self._link: Box | None = parent and parent.link

    @property
    def link(self) -> "Box | None":
        """Not stored for a link itself: a cycle would keep the page's tree in memory until the collector came by."""
        return self if self.tag == "a" else self._link

    @property
    def is_inline(self) -> bool:
        return self.tag in _INLINE

    @property
    def traits(self) -> int:
        if self._traits is None:
            self._traits = traits.of_element(self.tag, self.node.attributes, self._striking_classes)
        return self._traits

    def up_to(self, depth: int) -> Iterator["Box"]:
        """Itself and its ancestors, while they lie deeper."""
        box: Box | None = self
        floor = max(depth, self.depth - MAX_LEVELS)
        while box and box.depth > floor:
            yield box
            box = box.parent

    def traits_below(self, depth: int) -> int:
        found = 0
        for box in self.up_to(depth):
            found |= box.traits
        return found

    @property
    def kind(self) -> str:
        """Equal for boxes that one template made."""
        return " ".join([self.tag, *(self.node.attributes.get("class") or "").split()[:1]])

    def describe(self) -> str:
        attributes = self.node.attributes
        classes = "".join(f".{name}" for name in (attributes.get("class") or "").split()[:2])
        return (self.tag + (f"#{attributes['id']}" if attributes.get("id") else classes))[:80]


class Layout:
    """Making one takes scripts and the like out of the document's tree."""

    def __init__(self, document: Document) -> None:
        self.document = document
        place_streamed_parts(document)
        self._lists = [(node, node.parent) for node in document.tags["select"][:MAX_LISTS]]
        label_buttons(document)
        for tag in _UNSEEN:
            for node in document.tags[tag]:
                node.decompose(recursive=False)
        for node in document.tags["input"]:  # old shops print a price in a field, for a script to change
            if "readonly" in node.attrs and traits.traits_of(node.attrs.get("name") or "") == traits.PRICE:
                node.insert_child(node.attrs.get("value") or "")
        body = document.tree.body
        everything = body.traverse(include_text=True, skip_empty=True) if body else ()
        nodes = at_most(MAX_PIECES, filter(attrgetter("is_text_node"), everything), Cut.PAGE)
        texts = [(node.text_content or "").strip() for node in nodes]
        self._nodes = list(compress(nodes, texts))
        self.pieces = [
            text if text.isprintable() and "  " not in text else " ".join(_INVISIBLE.sub("", text).split())
            for text in texts
            if text
        ]
        self.text = with_plain_separators("\n".join(self.pieces))
        self.starts = [0, *accumulate([len(piece) + 1 for piece in self.pieces])]
        self._boxes: dict[int, Box] = {}
        self._box_of_piece: dict[int, Box] = {}
        self._joins: dict[tuple[Box, Box], Box] = {}
        self._joints: dict[int, int] = {}  # the depth of the box that a piece shares with the next

    @cached_property
    def striking_classes(self) -> frozenset[str]:
        """Generated class names say nothing, but their rules are often in the page."""
        names = set()
        for style in (node.text() for node in self.document.tags["style"]):
            position = 0
            while (position := style.find("line-through", position + 1)) > 0:
                selectors = style[max(position - 400, 0) : position].rpartition("}")[2].rpartition("{")[0]
                names |= {found[1] for one in selectors.split(",") if (found := _STRIKING_RULE.fullmatch(one.strip()))}
        return frozenset(names)

    def lists_in(self, element: LexborNode) -> list[LexborNode]:
        """The drop-down lists that were there. Their text is in no piece."""
        return [node for node, parent in self._lists if is_inside(parent, element)]

    def piece_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def short_pieces(self, pieces: range, longest: int, test: Callable[[str], bool]) -> list[int]:
        texts = enumerate(self.pieces[pieces.start : pieces.stop], pieces.start)
        return [n for n, text in texts if len(text) <= longest and test(text)]

    def first_piece_in(self, element: LexborNode) -> int | None:
        inside = zip(element.traverse(include_text=True, skip_empty=True), range(200), strict=False)
        return next((self._piece_of[node.mem_id] for node, _ in inside if node.mem_id in self._piece_of), None)

    def box(self, piece: int) -> Box:
        if piece not in self._box_of_piece:
            self._box_of_piece[piece] = self.box_of(self._nodes[piece].parent or self._nodes[piece])
        return self._box_of_piece[piece]

    def box_of(self, element: LexborNode) -> Box:
        new, box = [], None
        node: LexborNode | None = element
        while node is not None and node.is_element_node and (box := self._boxes.get(node.mem_id)) is None:
            new.append(node)
            node = node.parent
        for node in reversed(new):
            box = self._boxes[node.mem_id] = Box(node, box, self.striking_classes)
        assert box
        return box

    def join(self, one: int, other: int) -> Box:
        """The smallest box that holds both pieces."""
        pair = ours, theirs = self.box(one), self.box(other)
        if pair not in self._joins:
            while ours is not theirs and (ours.parent or theirs.parent):
                if ours.depth >= theirs.depth and ours.parent:
                    ours = ours.parent
                else:
                    theirs = theirs.parent or theirs
            self._joins[pair] = ours
        return self._joins[pair]

    def breaks_after(self, piece: int) -> bool:
        """Whether the next piece starts a new line."""
        depth = self.join(piece, piece + 1).depth
        if not all(box.is_inline for side in (piece, piece + 1) for box in self.box(side).up_to(depth)):
            return True
        between = (self._nodes[piece].next, self._nodes[piece + 1].prev)
        return any(node is not None and node.tag == "br" for node in between)

    def extent(self, piece: int, box: Box, limit: int) -> range:
        """The pieces of a box around one of them, up to `limit` on each side."""
        first = last = piece
        lowest, highest, joints = max(piece - limit, 0), min(piece + limit, len(self.pieces) - 1), self._joints
        while first > lowest and (joints.get(first - 1) or self._joint(first - 1)) >= box.depth:
            first -= 1
        while last < highest and (joints.get(last) or self._joint(last)) >= box.depth:
            last += 1
        return range(first, last + 1)

    def _joint(self, piece: int) -> int:
        depth = self._joints[piece] = self.join(piece, piece + 1).depth
        return depth

    @cached_property
    def _piece_of(self) -> dict[int, int]:
        return dict(zip(map(attrgetter("mem_id"), self._nodes), count(), strict=False))
