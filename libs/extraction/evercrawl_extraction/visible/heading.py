"""Finds the product's name on the page. All else is judged by its distance from there."""

import re
from dataclasses import dataclass, replace

from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.document import path_of, web_url
from evercrawl_extraction.values import clean_text
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Box, Layout
from evercrawl_extraction.visible.unmarked_name import name_above_the_button

MAX_CANDIDATES = 12
MAX_PLAIN_NAME = 250
_HOME = re.compile(r"(?:index\.\w+)?")
_LOGO = re.compile(r"logo(?![\w-])|site-?(?:title|name)|masthead|#header$", re.IGNORECASE)
_COPYRIGHT = re.compile(r"(?:©|Copyright)[ ©\d,–-]*([^\n.,|]+)")
_CRUMB = re.compile(r"[>»›/→]")
_BANNER = re.compile(r"banner|breadcrumb|page-?(?:title|header)")
_PRODUCTS_NAME = re.compile(r"product[-_]*(?:title|name)", re.IGNORECASE)
_RANKS = {"h1": 3.0, "h2": 1.5, "h3": 1.0, "h4": 0.5}


@dataclass(frozen=True)
class Heading:
    text: str
    pieces: range
    box: Box
    is_the_shops: bool = False  # the page has no better one than the shop's name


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
        is_prose = len(heading.text) > MAX_PLAIN_NAME and heading.box.tag not in _RANKS
        if score > best[0] and not is_prose:
            best = (score, heading)
    if best[1] and not _is_a_logo(layout, best[1], declared_names):
        return best[1] if declared_names else _below_a_banner(layout, best[1]) or best[1]
    unmarked = name_above_the_button(layout)
    if unmarked is not None and (not best[1] or unmarked not in best[1].pieces):
        return _heading_at(layout, unmarked)
    logo = best[1] and replace(best[1], is_the_shops=True)
    may_be_the_name = logo and logo.box.tag == "h1" and not layout.box(logo.pieces[0]).link  # of a shop's only product
    return logo if may_be_the_name else _lesser_heading(layout) or logo


def _below_a_banner(layout: Layout, heading: Heading) -> Heading | None:
    """A theme's banner may give the h1 to the category."""
    is_in_a_banner = any(_BANNER.search(box.describe()) for box in heading.box.up_to(max(heading.box.depth - 5, 2)))
    others = layout.document.tree.css(":is(h1, h2, h3, h4)") if is_in_a_banner else ()
    is_named_again = any(_PRODUCTS_NAME.search(f"{node.id} {node.attrs.get('class')}") for node in others)
    piece = name_above_the_button(layout) if is_named_again else None
    if piece is None or piece <= heading.pieces[-1]:
        return None
    found = _heading_at(layout, piece)
    return found if found.box.tag in _RANKS and _PRODUCTS_NAME.search(found.box.describe()) else None


def _is_a_logo(layout: Layout, heading: Heading, declared_names: list[str]) -> bool:
    if heading.text in declared_names:
        return False
    link = layout.box(heading.pieces[0]).link
    address = web_url(link.node.attrs.get("href"), layout.document.url) if link else None
    if address and not layout.document.is_own_address(address):
        return bool(_HOME.fullmatch(path_of(address)))
    if heading.text.startswith("©") or (len(heading.text) < 40 and _is_the_shops_name(layout, heading.text)):
        return True
    return any(_LOGO.search(box.describe()) for box in heading.box.up_to(max(heading.box.depth - 2, 2)))


def _is_the_shops_name(layout: Layout, text: str) -> bool:
    notice = _COPYRIGHT.search(layout.text, max(len(layout.text) - 1000, 0))
    names = (layout.document.meta.get("og:site_name"), notice and notice[1])
    return any(likeness(text, name) == 1 for name in names if name)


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
    follows_a_crumb = heading.pieces[0] > 0 and _CRUMB.fullmatch(layout.pieces[heading.pieces[0] - 1])
    if box.tag == "li" or (box.parent and box.parent.tag == "li") or follows_a_crumb or _CRUMB.match(heading.text):
        score -= 1  # most likely the end of a breadcrumb
    return score - 2 * bool(around & traits.ELSEWHERE) - bool(around & traits.HIDDEN)
