"""Tables of prices by quantity. Only the smallest quantity's price is one that any buyer pays."""

import re
from collections import defaultdict

from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.layout import Box, Layout
from evercrawl_extraction.visible.surroundings import Surroundings

MAX_PIECES = 80  # of a table, on each side of its first price
_TIER = re.compile(r"[^\d$€£]{0,12}(\d{1,6})(?![.,]\d\d\b)")


def bulk_prices(layout: Layout, amounts: list[Amount], surroundings: Surroundings) -> list[Amount]:
    """The amounts that take a larger order."""
    tables: defaultdict[Box, list[Amount]] = defaultdict(list)
    for amount in amounts:
        box = layout.box(amount.first)
        inside = box.up_to(max(surroundings.shared_depth(amount.first), box.depth - 7))
        if table := next((outer for outer in inside if outer.tag == "table"), None):
            tables[table].append(amount)
    found: list[Amount] = []
    for table, priced in tables.items():
        pieces = layout.extent(priced[0].first, table, MAX_PIECES)
        if said(layout.pieces[pieces[0]]).opens(Term.QUANTITY):
            rows = _cells(layout, pieces)
            tiers = {amount: _tier_of(layout, amount, rows) for amount in priced}
            is_from_one = len(priced) == len(amounts) or any(
                said(tier).opens(Term.UP_TO) or tier.startswith(("<", "≤")) for tier in tiers.values()
            )
            least = min(map(_quantity_in, tiers.values())) if is_from_one else 1
            found += [amount for amount, tier in tiers.items() if _quantity_in(tier) > least]
    return found


def _tier_of(layout: Layout, amount: Amount, rows: list[list[list[int]]]) -> str:
    """The first cell of its row, or else the head of its column."""
    for cells in rows:
        for column, pieces in enumerate(cells):
            if amount.first in pieces:
                texts = (" ".join(layout.pieces[n] for n in cell) for cell in (cells[0], *rows[0][column : column + 1]))
                return next((text for text in texts if _TIER.match(text.lower())), "")
    return ""


def _cells(layout: Layout, table: range) -> list[list[list[int]]]:
    """The pieces of each cell of each row."""
    rows: dict[Box | None, dict[Box, list[int]]] = {}
    for piece in table:
        if cell := next((box for box in layout.box(piece).up_to(0) if box.tag in ("td", "th")), None):
            rows.setdefault(cell.parent, {}).setdefault(cell, []).append(piece)
    return [list(cells.values()) for cells in rows.values()]


def _quantity_in(tier: str) -> int:
    found = _TIER.match(tier.lower())
    return int(found[1]) if found else 1
