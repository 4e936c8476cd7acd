"""The words and the boxes that belong to an amount, and not to its neighbours."""

import re
from dataclasses import dataclass

from evercrawl_extraction.languages.lexicon import Said, said
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.layout import Box, Layout

MAX_PIECES = 5
MAX_CHARACTERS = 80
MAX_LABEL = 40  # on a line of its own
OWN_LEVELS = 5
_AMOUNT = re.compile(r"\d[\d.,]*")
_LETTER = re.compile(r"[^\W\d]")


@dataclass(frozen=True, slots=True)
class Side:
    text: str = ""
    is_on_its_line: bool = True
    neighbour: Amount | None = None  # the amount on the far side of these words, which they may belong to instead
    is_a_control: bool = False  # the words of a button, which the amount is not on
    is_boxed: bool = False  # with the amount, apart from the heading

    @property
    def said(self) -> Said:
        return said(self.text)


@dataclass(frozen=True, slots=True)
class Context:
    before: Side
    after: Side
    traits: int  # of the boxes that hold no other amount


def context_of(layout: Layout, amounts: list[Amount], index: int, heading: range) -> Context:
    amount = amounts[index]
    previous, following = (amounts[n] if 0 <= n < len(amounts) else None for n in (index - 1, index + 1))
    inner = layout.join(amount.first, amount.last)
    others = [layout.join(amount.first, heading[0]).depth] if heading and amount.first not in heading else []
    for side in (amounts[max(index - 3, 0) : index][::-1], amounts[index + 1 : index + 4]):
        # A price is often there twice, once for screen readers.
        if other := next((other for other in side if other.value != amount.value), None):
            others.append(layout.join(amount.first, other.first).depth)
    own = inner.traits_below(max(inner.depth - OWN_LEVELS, 2, *others))
    for piece in range(amount.first, amount.last + 1):
        own |= layout.box(piece).traits_below(inner.depth)
    before, after = _side(layout, amount, previous, heading, -1), _side(layout, amount, following, heading, +1)
    is_in_a_row = any(side.neighbour and not side.text for side in (before, after))
    if is_in_a_row and (title := _column_title(inner)):
        before, after = Side(title), Side()
    return Context(before, after, own)


def _column_title(box: Box) -> str | None:
    """In a table of one product, with its amounts side by side."""
    cell = next((outer for outer in box.up_to(box.depth - 3) if outer.tag == "td"), None)
    table = next((outer for outer in cell.up_to(cell.depth - 4) if outer.tag == "table"), None) if cell else None
    rows = table.node.css("tr") if table else []
    if not cell or len(rows) != 2 or len(_AMOUNT.findall(cell.node.text())) != 1:
        return None
    titles, cells = (row.css("th, td") for row in rows)
    pairs = zip(titles, cells, strict=True) if len(titles) == len(cells) else ()
    text = next((" ".join(title.text().split()) for title, one in pairs if one.mem_id == cell.node.mem_id), "")
    return text if len(text) <= MAX_LABEL and not _AMOUNT.search(text) else None


def _side(layout: Layout, amount: Amount, neighbour: Amount | None, heading: range, step: int) -> Side:
    piece, edge = (amount.last, amount.end) if step > 0 else (amount.first, amount.start)
    limit = (neighbour.start if step > 0 else neighbour.end) if neighbour else len(layout.text) * (step > 0)
    their_piece = (neighbour.first if step > 0 else neighbour.last) if neighbour else None
    own_piece, is_on_its_line, is_shared = piece, True, their_piece == piece

    def words() -> str:
        if step > 0:
            return layout.text[edge : min(layout.starts[piece + 1] - 1, limit, edge + MAX_CHARACTERS)]
        return layout.text[max(layout.starts[piece], limit, edge - MAX_CHARACTERS) : edge]

    while piece != their_piece and abs(piece - own_piece) < MAX_PIECES and len(words()) < MAX_CHARACTERS:
        further = piece + step
        if not 0 <= further < len(layout.pieces) or further in heading:
            break
        closeness = layout.join(own_piece, further).depth
        if layout.box(further).traits_below(closeness) & traits.HIDDEN:
            break  # themes hold the labels of a sale that is not on
        is_near = their_piece is not None and abs(their_piece - further) <= MAX_PIECES
        theirs = layout.join(further, their_piece).depth if is_near and their_piece is not None else -1
        if theirs > closeness:
            is_shared |= further == their_piece and not _LETTER.search(words())
            break
        if layout.breaks_after(min(piece, further)):
            is_far = layout.box(own_piece).depth - closeness > OWN_LEVELS
            if _LETTER.search(words()) or len(layout.pieces[further]) > MAX_LABEL or is_far or not is_on_its_line:
                break
            is_on_its_line = False
        piece, is_shared = further, theirs == closeness
    if not is_on_its_line and len(words().split()) <= 3 and neighbour and neighbour.value > amount.value:
        is_on_its_line = _is_a_caption(layout, own_piece, piece, neighbour.first)
    outside = layout.box(piece).up_to(layout.join(own_piece, piece).depth)
    is_a_control = any(box.tag == "button" for box in outside)
    is_boxed = bool(heading) and layout.join(own_piece, piece).depth > layout.join(own_piece, heading[0]).depth
    return Side(
        words().strip().replace("\n", " "), is_on_its_line, neighbour if is_shared else None, is_a_control, is_boxed
    )


def _is_a_caption(layout: Layout, amount: int, words: int, neighbour: int) -> bool:
    """Whether the amount and the words fill one cell, and the neighbour has a like cell with words of its own."""
    cell = layout.join(amount, words)
    twin = next((box for box in layout.box(neighbour).up_to(cell.depth - 1) if box.parent is cell.parent), cell)
    return twin is not cell and twin.tag == cell.tag and len(layout.extent(neighbour, twin, 2)) > 1
