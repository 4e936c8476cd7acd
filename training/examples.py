"""A page with its right answers."""

from dataclasses import dataclass, field
from typing import Any

NOT_GONE = frozenset({None, "in_stock", "preorder", "backorder"})
GONE = frozenset({"out_of_stock", "discontinued"})


@dataclass(frozen=True)
class Example:
    html: str
    url: str
    accepted: dict[str, frozenset[Any]] = field(default_factory=dict)  # by decision. One that is left out is not known
    shop: str = ""  # of a real page, whose versions all stay in one fold
    version: str = "made"
    weight: float = 1.0
