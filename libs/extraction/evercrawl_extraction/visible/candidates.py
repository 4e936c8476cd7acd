"""An amount that may be the product's price."""

from dataclasses import dataclass
from decimal import Decimal

from evercrawl_extraction.languages.price_words import PAST_BEFORE
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.context import Context
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import Meaning, Role


@dataclass(slots=True, eq=False)
class Candidate:
    amount: Amount
    context: Context
    meaning: Meaning
    score: float
    is_hidden: bool
    is_named: bool  # words beside it may say that it is the price of something else

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def role(self) -> Role:
        return self.meaning.role

    @property
    def is_past(self) -> bool:
        """A regular price may be today's, but not one that "was"."""
        return self.role == Role.REGULAR and bool(PAST_BEFORE.search(self.context.before.text.lower()))

    def gap(self, other: "Candidate") -> int:
        return max(self.amount.first - other.amount.last, other.amount.first - self.amount.last, 0)


def template_of(layout: Layout, amount: Amount) -> tuple[str, ...]:
    """The tags and classes around an amount. They are equal for amounts that one template prints."""
    inner = layout.box(amount.first)
    return str(inner.depth), *(outer.kind for outer in inner.up_to(inner.depth - 6))
