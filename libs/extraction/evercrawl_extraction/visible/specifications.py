"""Names and values from a product's tables and lists."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.limits import at_most
from evercrawl_extraction.values import clean_text
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox

MAX_SPECIFICATIONS = 100
MAX_TABLES = 100
MAX_ROWS = 3 * MAX_SPECIFICATIONS  # some are no property
MAX_PIECES = 450  # below the heading, that are searched for lists
MAX_NAME = 60
MAX_CELL_NODES = 40
_NO_PROPERTY = re.compile(r"[$€£¥￥]\s?\d|\d\s?[€元]|^\W*$")
_LINE = re.compile(r"([^\W\d][^:：.!?]{0,38})[:：] ?(.{1,200})")


def find_specifications(box: BuyBox) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in at_most(MAX_ROWS, _pairs(box), Cut.DETAILS):
        name = name.rstrip(":： ")
        is_property = not any(map(_NO_PROPERTY.search, (name, value))) and not name[0].isdigit()
        if is_property and len(name) <= MAX_NAME:
            found.setdefault(name, value)
    return dict(at_most(MAX_SPECIFICATIONS, found.items(), Cut.DETAILS))


def _pairs(box: BuyBox) -> Iterator[tuple[str, str]]:
    layout = box.layout
    tables, lists = (at_most(MAX_TABLES, layout.document.tags[tag], Cut.DETAILS) for tag in ("table", "dl"))
    for node in (*tables, *lists):
        piece = layout.first_piece_in(node)
        if piece is not None and piece > box.anchor and not box.surroundings.traits(piece) & _APART:
            cells = _table_cells(node) if node.tag == "table" else _list_cells(node)
            for name, value in ((_text(name), _text(value)) for name, value in cells):
                if name and value:
                    yield name, value
    for piece in box.around(box.anchor + 1, 0, MAX_PIECES):
        text = layout.pieces[piece]
        if (
            (":" in text[:40] or "：" in text[:40])
            and (item := _list_item(box, piece))
            and (line := _LINE.fullmatch(item))
        ):
            yield line[1], line[2]


_APART = traits.ELSEWHERE | traits.CHROME


def _table_cells(table: LexborNode) -> Iterator[tuple[LexborNode, LexborNode]]:
    for part in table.iter():
        for row in at_most(MAX_ROWS, part.iter(), Cut.DETAILS) if part.tag == "tbody" else ():
            cells = [cell for cell in islice(row.iter(), 8) if cell.tag in ("th", "td")]
            if len(cells) == 2 and cells[1].tag == "td":
                yield cells[0], cells[1]
            elif len(cells) > 2:
                return  # a size chart or a comparison


def _list_cells(definitions: LexborNode) -> Iterator[tuple[LexborNode, LexborNode]]:
    children = at_most(2 * MAX_ROWS, definitions.iter(), Cut.DETAILS)
    cells = (cell for child in children for cell in (islice(child.iter(), 4) if child.tag == "div" else [child]))
    return ((name, value) for name, value in pairwise(cells) if (name.tag, value.tag) == ("dt", "dd"))


def _list_item(box: BuyBox, piece: int) -> str | None:
    inner = box.layout.box(piece)
    item = next((outer for outer in inner.up_to(inner.depth - 3) if outer.tag == "li"), None)
    if item is None or inner.link or box.surroundings.traits(piece) & _APART:
        return None
    return _text(item.node)


def _text(cell: LexborNode) -> str | None:
    """None for a cell that holds a part of the page, as in a table that is there for layout."""
    nodes = list(islice(cell.traverse(include_text=True, skip_empty=True), MAX_CELL_NODES))
    return (
        clean_text(" ".join(filter(None, (node.text_content for node in nodes))))
        if len(nodes) < MAX_CELL_NODES
        else None
    )
