"""The parts of a page whose title says that they offer other things, such as "You may also like"."""

from evercrawl_extraction.languages.lexicon import opens_with, said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible.layout import Box, Layout

MAX_BLOCKS = 8
MAX_TITLE = 70
MAX_PIECES = 150
_may_be_a_title = opens_with(Term.RELATED, Term.EXTRAS)


def recommendation_blocks(layout: Layout, heading: int) -> list[range]:
    """Each begins with its title. Only those below the heading are looked for."""
    below = range(min(heading + 2, len(layout.pieces)), min(heading + 300, len(layout.pieces)))
    texts = ((n, said(layout.pieces[n])) for n in layout.short_pieces(below, MAX_TITLE, _may_be_a_title))
    titles = [n for n, words in texts if words.opens(Term.RELATED) or words.is_just(Term.EXTRAS)]
    return [_block(layout, n, heading) for n in titles[:MAX_BLOCKS] if not _is_a_control(layout.box(n))]


def _is_a_control(box: Box) -> bool:
    return any(outer.tag in ("a", "button", "li", "td") for outer in box.up_to(box.depth - 2))


def _block(layout: Layout, title: int, heading: int) -> range:
    """The largest box that starts with the title. Where that is the title alone, the boxes alike that follow it."""
    floor = max(layout.join(title, heading).depth, layout.join(title - 1, title).depth)
    own = _outermost(layout, title, floor)
    end = layout.extent(title, own, MAX_PIECES).stop if own else title + 1
    if end > title + 2:
        return range(title, end)
    kind = None
    while end < min(title + MAX_PIECES, len(layout.pieces)) and layout.join(title, end).depth == floor:
        box = _outermost(layout, end, floor)
        if box is None or box.kind != (kind := kind or box.kind):
            break
        end = layout.extent(end, box, MAX_PIECES).stop
    return range(title, end)


def _outermost(layout: Layout, piece: int, depth: int) -> Box | None:
    return next(reversed(list(layout.box(piece).up_to(depth))), None)
