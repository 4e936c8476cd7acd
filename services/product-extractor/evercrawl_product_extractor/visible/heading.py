"""Finds the product's name on the page. All else is judged by its distance from there."""

from dataclasses import dataclass

from evercrawl_product_extractor.document import path_of, web_url
from evercrawl_product_extractor.names import likeness, title_parts
from evercrawl_product_extractor.values import clean_text
from evercrawl_product_extractor.visible import traits
from evercrawl_product_extractor.visible.layout import Box, Layout

MAX_CANDIDATES = 12
_RANKS = {"h1": 3.0, "h2": 1.5, "h3": 1.0, "h4": 0.5}


@dataclass(frozen=True)
class Heading:
    text: str
    pieces: range
    box: Box


def find_heading(layout: Layout, declared_names: list[str]) -> Heading | None:
    """An h1 may be the shop's logo, and the name may be in a plain div."""
    document = layout.document
    titles = [title for title in (clean_text(document.meta.get("og:title")), document.title) if title]
    parts = [part for title in titles for part in sorted(title_parts(title), key=len)[-2:]]
    parts += [title.rpartition(", ")[0] for title in titles if ", " in title]
    names = list(dict.fromkeys([*declared_names, *titles, *parts]))
    firsts = [layout.first_piece_in(node) for node in document.tags["h1"][:MAX_CANDIDATES]]
    for start in dict.fromkeys(name[:24] for name in names):
        position = -1
        for _ in range(4):
            if (position := layout.text.find(start, position + 1)) < 0:
                break
            firsts.append(layout.piece_at(position))
    best: tuple[float, Heading | None] = (0.5, None)
    for piece in sorted({piece for piece in firsts if piece is not None}):
        heading = _heading_at(layout, piece)
        score = _score(layout, heading, names, [*declared_names, *titles])
        if score > best[0]:
            best = (score, heading)
    return best[1] or _lesser_heading(layout)


def _lesser_heading(layout: Layout) -> Heading | None:
    """With no h1 and no title to go by, the only h2, or a box whose class calls it the name."""
    for query in ("h2", "h3", "[class*=product][class*=name], [class*=product][class*=title], .name, .title"):
        nodes = layout.document.tree.css(query)
        if len(nodes) == 1 and (piece := layout.first_piece_in(nodes[0])) is not None:
            box = layout.box(piece)
            if not box.link and not box.traits_below(0) & (traits.ELSEWHERE | traits.HIDDEN):
                return _heading_at(layout, piece)
    return None


def _heading_at(layout: Layout, piece: int) -> Heading:
    box = layout.box(piece)
    outer = next((outer for outer in box.up_to(box.depth - 5) if outer.tag in _RANKS), None)
    pieces = layout.extent(piece, outer, 6) if outer else range(piece, piece + 1)
    # A subtitle may follow the name, on a line of its own.
    ends = (one for one in range(piece, pieces[-1]) if len(layout.pieces[one]) > 12 and layout.breaks_after(one))
    pieces = range(pieces[0], next(ends, pieces[-1]) + 1)
    shown = [one for one in pieces if not outer or not layout.box(one).traits_below(outer.depth) & traits.HIDDEN]
    return Heading(clean_text(" ".join(layout.pieces[one] for one in shown)) or "", pieces, outer or box)


def _score(layout: Layout, heading: Heading, names: list[str], whole_names: list[str]) -> float:
    box = heading.box
    near, around = box.traits_below(box.depth - 2), box.traits_below(max(box.depth - 6, 3))
    score = _RANKS.get(box.tag, -1.0) + bool(near & traits.TITLE)
    if box.tag == "h1" and len(layout.document.tags["h1"]) > 3:
        score -= 2  # the theme uses it for any heading
    for some in (names, whole_names):
        score += 2 * max((likeness(heading.text, name) for name in some), default=0)
    link = layout.box(heading.pieces[0]).link
    address = link.node.attrs.get("href") if link else None
    if layout.document.is_own_address(address) is False:
        score -= 2.5 if path_of(web_url(address, layout.document.url) or "") else 6  # a logo links to the home page
    if box.tag == "li" or (box.parent and box.parent.tag == "li"):
        score -= 1  # most likely the end of a breadcrumb
    return score - 2 * bool(around & traits.ELSEWHERE) - bool(around & traits.HIDDEN)
