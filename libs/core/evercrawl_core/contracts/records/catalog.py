"""The topic `catalog`: the user's own products. `schemas/` documents each field."""

from dataclasses import dataclass, field
from decimal import Decimal

from evercrawl_core.contracts.records.offers import Quantity


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    name: str
    brand: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    site: str | None = None
    condition: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    quantity: Quantity | None = None


@dataclass(frozen=True, slots=True)
class CatalogEdit:
    id: str | None = None
    products: list[Product] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ExchangeRates:
    id: str | None
    rates: dict[str, Decimal]
