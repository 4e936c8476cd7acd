"""The amounts, buttons and statements around the product's name."""

from decimal import Decimal
from functools import cached_property

from evercrawl_core.contracts.records.offers import ConditionalPrice, UnitPrice
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import Amount, find_amounts, find_bare_amounts
from evercrawl_extraction.visible.bulk_prices import bulk_prices
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.context import context_of
from evercrawl_extraction.visible.heading import Heading
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.relations import NEAR, between, relate
from evercrawl_extraction.visible.roles import HIGHER, PAYABLE, Meaning, Role, label_of, meaning_of
from evercrawl_extraction.visible.stock import Statement, find_buttons, piece_saying, stated_stock
from evercrawl_extraction.visible.surroundings import ANOTHER_PRODUCT, Surroundings

# Distances are in pieces of text.
ABOVE, BELOW, CLOSE = 150, 300, 45
MAX_CANDIDATES = 16
MAX_FOREIGN = 5
_REDUCTIONS = ("one_line", "two_styles", "stated_discount", "now_low")


class BuyBox:
    def __init__(self, layout: Layout, heading: Heading | None, currency: str | None) -> None:
        self.layout, self.heading, self.name = layout, heading, heading.text if heading else None
        self._heading_pieces = heading.pieces if heading else range(0)
        self.surroundings = Surroundings(layout, self._heading_pieces)
        self.anchor = heading.pieces[-1] if heading else 0
        window = self.around(self.anchor, ABOVE, BELOW)
        self.buttons = find_buttons(layout, self.surroundings, window)
        self.foreign: list[tuple[Amount, str]] = []  # each with the reason why it is not the product's
        amounts = self.amounts = find_amounts(layout, window, currency)
        self.candidates = self._own(amounts)
        close = (one for one in self.candidates if self._distance(one.amount) < CLOSE and not one.is_hidden)
        if not any(one.role in PAYABLE and not one.around & traits.CHROME for one in close):
            signed = {piece for amount in amounts for piece in range(amount.first, amount.last + 1)}
            bare = find_bare_amounts(layout, self.around(self.anchor, 10, CLOSE), currency)
            self.candidates += self._own([amount for amount in bare if amount.first not in signed])
            self.candidates.sort(key=lambda one: one.amount.start)
        plain = {one.amount: one for one in self.candidates if one.role in PAYABLE}
        for amount in bulk_prices(layout, list(plain), self.surroundings):
            plain[amount].meaning = Meaning(Role.CONDITIONAL, kind="quantity")
        relate(layout, self.candidates)

    def around(self, piece: int, above: int, below: int) -> range:
        return range(max(piece - above, 0), min(piece + below, len(self.layout.pieces)))

    @cached_property
    def statements(self) -> list[Statement]:
        """Of stock, nearest first."""
        near = {
            *self.around(self.anchor, 18, CLOSE),
            *(n for one in self.buttons[:2] for n in self.around(one.piece, 14, 12)),
        }
        pieces = sorted(near.difference(self._heading_pieces), key=lambda piece: abs(piece - self.anchor))
        return stated_stock(self.layout, self.surroundings, pieces)

    @cached_property
    def on_request(self) -> str | None:
        """The words that stand in place of a price."""
        piece = piece_saying(Term.ON_REQUEST, self.layout, self.surroundings, self.around(self.anchor, 0, CLOSE))
        return None if piece is None else self.layout.pieces[piece]

    @cached_property
    def notice(self) -> int | None:
        """The piece that offers to write once the product is back."""
        return piece_saying(Term.NOTIFY, self.layout, self.surroundings, self.around(self.anchor, 0, CLOSE))

    @property
    def cards(self) -> int:
        """The prices of other products below the heading. Those above it are in menus."""
        return sum(reason == ANOTHER_PRODUCT and amount.first > self.anchor for amount, reason in self.foreign)

    def beside(self, price: Candidate, *roles: Role, reach: int = NEAR) -> list[Candidate]:
        """Nearest first."""
        near = [one for one in self.candidates if one.role in roles and one.gap(price) <= reach and one is not price]
        return sorted((one for one in near if one.is_hidden <= price.is_hidden), key=price.gap)

    def regular_price(self, price: Candidate) -> Candidate | None:
        unnamed = (
            one
            for one in self.beside(price, Role.PLAIN, Role.FROM, reach=6)
            if one.value > price.value
            and (
                "high_of_difference_shown" in one.relations
                or not between(self.layout, one, price).isdisjoint(_REDUCTIONS)
            )
        )
        former = (
            one for one in (*self.beside(price, *HIGHER), *unnamed) if not one.around & ~price.around & traits.CHROME
        )
        return next((one for one in former if one.value > price.value), None)

    def unit_price(self, price: Candidate) -> UnitPrice | None:
        found = (one for one in [price, *self.beside(price, Role.UNIT, Role.EACH)] if one.meaning.kind)
        units = (one for one in found if one.role == Role.UNIT or (one.role == Role.EACH and one.value < price.value))
        return next((UnitPrice(one.value, one.meaning.kind) for one in units), None)

    def conditional_prices(self, price: Candidate, below: Decimal | None) -> list[ConditionalPrice]:
        found: dict[tuple[str, Decimal], ConditionalPrice] = {}
        for one in self.candidates:
            is_lower = (
                one.gap(price) <= 3 * NEAR and one.is_hidden <= price.is_hidden and (not below or one.value < below)
            )
            if is_lower and one.role in (Role.CONDITIONAL, Role.WITHOUT_TAX):
                kind = str(one.meaning.kind or "without_tax")
                label = label_of(one.context) or kind
                found.setdefault((kind, one.value), ConditionalPrice(kind, one.value, label, one.meaning.instalments))
        return list(found.values())

    def written(self, amount: Amount) -> str:
        return self.layout.text[amount.start : amount.end].replace("\n", " ")

    def _distance(self, amount: Amount) -> int:
        to_heading = max(amount.first - self.anchor, 3 * (self.anchor - amount.first))
        return min([to_heading, *(5 + abs(button.piece - amount.first) for button in self.buttons)])

    def _own(self, amounts: list[Amount]) -> list[Candidate]:
        own: list[int] = []
        for index in sorted(range(len(amounts)), key=lambda index: self._distance(amounts[index])):
            is_enough = len(self.foreign) >= MAX_FOREIGN * (1 if own else 2) and self._distance(amounts[index]) > 30
            if is_enough or max(len(own), len(self.foreign)) == MAX_CANDIDATES:
                break
            if reason := self.surroundings.why_foreign(amounts[index].first):
                self.foreign.append((amounts[index], reason))
            else:
                own.append(index)
        return [self._candidate(amounts, index) for index in sorted(own)]

    def _candidate(self, amounts: list[Amount], index: int) -> Candidate:
        amount, context = amounts[index], context_of(self.layout, amounts, index, self._heading_pieces)
        around, box = self.surroundings.traits(amount.digits), self.layout.box(amount.digits)
        boxes = list(box.up_to(box.depth - 6))
        # A wrapper's class may tell that one of its prices is struck. A tag strikes them all.
        is_in_a_striking_tag = around & traits.STRUCK and any(outer.tag in ("s", "del", "strike") for outer in boxes)
        meaning = meaning_of(amount, context, bool(context.traits & traits.STRUCK or is_in_a_striking_tag))
        template = (str(box.depth), *(outer.kind for outer in boxes))
        return Candidate(amount, context, meaning, around, bool(around & traits.HIDDEN), template)
