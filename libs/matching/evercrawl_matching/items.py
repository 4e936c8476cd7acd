"""What goes into matching, and what comes out."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Item:
    """A product of the catalogue, or a shop's offer."""

    id: str
    name: str
    brand: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    condition: str | None = None  # new, used, refurbished or damaged
    options: tuple[str, ...] = ()  # what sets a variant apart, such as "Blue" and "XL"
    quantity: str | None = None  # as a page stated it outside the name, such as "6 x 330 ml"


@dataclass(frozen=True, slots=True)
class Match:
    product_id: str
    is_certain: bool  # else a person should look
    score: float
    reasons: tuple[str, ...]
