"""Whether a piece of the page belongs to its product, or to another's card, the menu or a hidden part."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Box, Layout
from evercrawl_extraction.visible.recommendations import recommendation_blocks

CARD_LEVELS = 7
CARD_PIECES = 14  # on each side of its price
_HELP = (Term.HELP, Term.SHIPPING, Term.TAX, Term.WITH_TAX, Term.SELLER, Term.CHECKOUT, Term.ADD_TO_CART, Term.STOCK)
# The cart, and the page of the product's brand or author.
_NO_PRODUCTS_LINK = re.compile(
    r"(?:[/=?&_]|to-?|^)(?:cart|basket|checkout|carrinho|carrito|panier|warenkorb)(?![a-z-])"
    r"|/(?:brands?|marcas?|marken?|marques?|manufacturers?|vendors?|authors?)(?:/[^/]+/?$|\?)"
)
_HEADINGS = ("h2", "h3", "h4", "h5")
_PRICED = re.compile(r"[$£¥￥\u20a0-\u20c0]|\d[.,]\d\d|^[\d\s]*\d\d\s?[^\W\d]{1,4}\.?$|\b[A-Z]{3}\b")
PRODUCT_PATH = re.compile(r"(?:^|/)(?:p|dp|itm|items?|produ[ck]?t\w{0,2})/.")
ANOTHER_PRODUCT = "it belongs to another product's card"


class Surroundings:
    def __init__(self, layout: Layout, heading: range) -> None:
        """`heading` are the pieces of the product's name, if it was found."""
        self._layout = layout
        self._heading = heading
        self._leads_away: dict[Box, bool] = {}
        self._cards: dict[Box, bool] = {}
        self._sections = recommendation_blocks(layout, heading[-1]) if heading else []

    def shared_depth(self, piece: int) -> int:
        """What holds the heading too, be it hidden or called a carousel, tells nothing."""
        return self._layout.join(piece, self._heading[0]).depth if self._heading else 2

    def traits(self, piece: int) -> int:
        return self._layout.box(piece).traits_below(self.shared_depth(piece))

    def why_foreign(self, piece: int, *, is_button: bool = False) -> str | None:
        box, shared = self._layout.box(piece), self.shared_depth(piece)
        if not is_button and box.link and box.link.depth > shared and self._is_link_away(box.link):
            return ANOTHER_PRODUCT
        if any(self._is_card(piece, outer) for outer in box.up_to(max(shared, box.depth - CARD_LEVELS))):
            return ANOTHER_PRODUCT
        aside = next((outer for outer in box.up_to(shared) if outer.traits & traits.ELSEWHERE), None)
        if aside:
            return f"it is in {aside.describe()}, apart from the product"
        titles = (self._layout.pieces[section[0]] for section in self._sections if piece in section)
        return next((f"it is under the title {title!r}" for title in titles), None)

    def leads_away(self, piece: int) -> bool:
        link = self._layout.box(piece).link
        return link is not None and self._is_link_away(link)

    def _is_link_away(self, link: Box) -> bool:
        if link not in self._leads_away:
            address = link.node.attrs.get("href") or ""
            is_away = not _NO_PRODUCTS_LINK.search(address) and self._layout.document.is_own_address(address) is False
            self._leads_away[link] = is_away
        return self._leads_away[link]

    def _is_card(self, piece: int, box: Box) -> bool:
        """A small box that names and links something else, and has its picture or stands among its like."""
        if box not in self._cards:
            pieces = self._layout.extent(piece, box, CARD_PIECES)
            is_small = piece - pieces[0] < CARD_PIECES and pieces[-1] - piece < CARD_PIECES
            self._cards[box] = is_small and not box.is_inline and self._looks_like_a_card(piece, box, pieces)
        return self._cards[box]

    def _looks_like_a_card(self, piece: int, box: Box, pieces: range) -> bool:
        layout = self._layout
        links = {
            one: link for one in pieces if one != piece and (link := layout.box(one).link) and self.leads_away(one)
        }
        names = {one: link for one, link in links.items() if not said(layout.pieces[one]).has(*_HELP)}
        titles = [one for one in links if one in names or one < piece]
        if any(outer.tag in _HEADINGS for one in titles for outer in layout.box(one).up_to(box.depth)):
            return True
        if any(one > piece and said(layout.pieces[one]).is_just(Term.TEASER) for one in links):
            return True
        if pieces[0] in names and self._names_a_product(pieces[0], names[pieces[0]]):
            return True
        has_twin = len(pieces) > 1 and _has_priced_twin(box)
        if has_twin and any(one < piece for one in names):
            return True
        if not names and not has_twin:
            return False
        named = {link.node.attrs.get("href") for link in names.values()}
        pictured = (layout.box_of(image).link for image in box.node.css("a img")[:3])
        return any(
            link and self._is_link_away(link) and (has_twin or link.node.attrs.get("href") in named)
            for link in pictured
        )

    def _names_a_product(self, piece: int, link: Box) -> bool:
        """By its address, or by standing first under a title."""
        above = self._layout.box(max(piece - 1, 0))
        is_titled = piece - 1 not in self._heading and any(box.tag in _HEADINGS for box in above.up_to(above.depth - 2))
        return len(self._layout.pieces[piece]) > 7 and bool(
            is_titled or PRODUCT_PATH.search(link.node.attrs.get("href") or "")
        )


def _has_priced_twin(box: Box) -> bool:
    for direction in ("prev", "next"):
        node = getattr(box.node, direction)
        for _ in range(3):
            if node is not None and not node.is_element_node:
                node = getattr(node, direction)
        if node is not None and node.tag == box.tag and _shape(node) == _shape(box.node):
            inside = islice(node.traverse(include_text=True, skip_empty=True), 150)
            if any(_PRICED.search(inner.text_content or "") for inner in inside):
                return True
    return False


def _shape(node: LexborNode) -> list[str | None]:
    return [*(node.attrs.get("class") or "").split()[:1], *(inner.tag for inner in islice(node.traverse(), 3))]
