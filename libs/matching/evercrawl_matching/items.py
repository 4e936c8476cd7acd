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


@dataclass(frozen=True, slots=True)
class Candidate:
    """A product that an offer may be, judged before the shop's other offers are looked at."""

    product_id: str
    score: float  # from 0 to 1
    likeness: float  # of the two names' letters, from 0 to 1
    basis: str  # gtin, mpn or words
    is_doubtful: bool  # something speaks against the pair, so it is never certain
    reasons: tuple[str, ...]
    is_of_few: bool = False  # the catalogue is small, so having no rival says little
    is_plain: bool = False  # so it loses nothing to better offers: a shop may list a product several times
