"""An amount that may be the product's price."""

from dataclasses import dataclass, field
from decimal import Decimal

from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.context import Context
from evercrawl_extraction.visible.roles import Meaning, Role


@dataclass(slots=True, eq=False)
class Candidate:
    amount: Amount
    context: Context
    meaning: Meaning
    around: int  # the traits of its boxes that do not hold the heading
    is_hidden: bool
    template: tuple[str, ...]  # equal for amounts that one template prints
    relations: set[str] = field(default_factory=set)  # what other amounts tell of it

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def role(self) -> Role:
        return self.meaning.role

    def gap(self, other: "Candidate") -> int:
        return max(self.amount.first - other.amount.last, other.amount.first - self.amount.last, 0)
