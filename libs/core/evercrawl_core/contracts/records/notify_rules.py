"""The topic `notify-rules`. `schemas/` documents each field."""

from dataclasses import dataclass, field
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class NotifyRule:
    name: str
    id: str
    to: list[str] = field(repr=False)
    secret: str | None = field(default=None, repr=False)
    drop: Decimal | None = None
    rise: Decimal | None = None
    below: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    undercut: bool = False
    sites: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    products: list[str] = field(default_factory=list)
    digest: str | None = None
    timezone: str = "UTC"
    head: int | None = None
    typed: bool = False


@dataclass(frozen=True, slots=True)
class NotifyRemoval:
    name: str
    id: str


@dataclass(frozen=True, slots=True)
class NotifyTest:
    name: str
    id: str


NotifyRequest = NotifyRule | NotifyRemoval | NotifyTest
NOTIFY_KINDS: tuple[type[NotifyRequest], ...] = (NotifyRule, NotifyRemoval, NotifyTest)
