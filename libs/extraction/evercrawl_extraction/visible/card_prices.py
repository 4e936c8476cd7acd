"""The prices of other products that a product's page shows. They may change, and leave its offers as they are."""

import re
from collections import Counter
from decimal import Decimal

from evercrawl_extraction.card_numbers import NUMBER, CardPrices, figures
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.surroundings import ANOTHER_PRODUCT

MAX_CARDS = 40
MAX_OWN = 12
_NUMBER = re.compile(NUMBER)
_ONE_NUMBER = re.compile(rf"[^\d%]{{0,12}}({NUMBER})[^\d%]{{0,12}}")


def card_prices(box: BuyBox, declared: Decimal | None, used: list[Variant]) -> CardPrices:
    """A reading asks of such an amount only where it stands, and whether it equals one of the product's own."""
    layout, own_amounts = box.layout, {one.amount for one in box.candidates}
    own = {figures(f"{value:f}") for value in (declared, *(one.value for one in own_amounts)) if value}
    cards = [amount.first for amount, reason in box.foreign if reason == ANOTHER_PRODUCT and amount.first > box.anchor]
    if not cards or len(own) > MAX_OWN:
        return CardPrices()
    # Markup or a table of specifications may have taken it all the same.
    taken = own.union(map(figures, _NUMBER.findall(repr([(one.values, one.high_price) for one in used]))))
    numbers = [
        found[1]
        for amount in box.amounts
        if amount.first >= min(cards) and (found := _ONE_NUMBER.fullmatch(layout.pieces[amount.digits]))
        if figures(found[1]) == figures(f"{amount.value:f}") not in taken
    ][:MAX_CARDS]
    # Where the same number is also something else, its place in the source is in doubt.
    counts, everywhere = Counter(numbers), Counter(_NUMBER.findall(layout.text) if numbers else ())
    return CardPrices(tuple(one for one in numbers if everywhere[one] == counts[one]), tuple(sorted(own)))
