"""Settles whether the shown variant can be bought."""

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.findings import Evidence, Flag, Variant
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.stock import is_labelled_as_stock, stated_stock

ABOVE, BELOW, BESIDE = 25, 45, 12
_GONE = (Availability.OUT_OF_STOCK, Availability.DISCONTINUED)


def shown_stock(box: BuyBox) -> tuple[Availability, Evidence] | None:
    """Themes hold "sold out" labels that only a script reveals, so a usable buy button outweighs them."""
    layout, usable = box.layout, [button for button in box.buttons if button.is_usable]
    centres = [button.piece for button in box.buttons[:2]] + ([box.best.amount.first] if box.best else [])
    near = {
        *range(box.anchor - ABOVE, box.anchor + BELOW),
        *(n for centre in centres for n in range(centre - BESIDE, centre + BESIDE)),
    }
    if box.heading:
        near -= set(box.heading.pieces)
    pieces = sorted((piece for piece in near if piece in box.window), key=lambda piece: abs(piece - box.anchor))
    for stock, piece in stated_stock(layout, box.surroundings, pieces):
        if stock not in _GONE or not usable or is_labelled_as_stock(layout, piece):
            return stock, Evidence("page", repr(layout.pieces[piece]))
    if usable:
        return Availability.IN_STOCK, Evidence("page", f"the button {layout.pieces[usable[0].piece]!r}")
    return None


def settle_stock(
    variant: Variant, box: BuyBox, shown: tuple[Availability, Evidence] | None, *, has_siblings: bool
) -> None:
    if shown is None:
        if box.notice is not None:
            variant.fill(Evidence("page", repr(box.layout.pieces[box.notice])), availability=Availability.OUT_OF_STOCK)
        return
    stock, evidence = shown
    if variant["availability"] == Availability.IN_STOCK and stock in _GONE and not has_siblings:
        variant.put(evidence, availability=stock)
        variant.flag(Flag.STOCK_DISAGREES)
    variant.fill(evidence, availability=stock)
