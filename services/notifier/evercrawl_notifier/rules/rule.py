"""A rule as it is stored."""

from dataclasses import dataclass

from evercrawl_core.notify.destinations import is_webhook
from evercrawl_notifier.rules.conditions import Conditions


@dataclass(frozen=True)
class Destination:
    id: str
    sealed_url: str
    shown: str

    @property
    def is_webhook(self) -> bool:
        return is_webhook(self.shown)


@dataclass(frozen=True)
class EarlierConditions:
    """They still hold for the changes that were stored before an edit."""

    until: str
    conditions: Conditions


@dataclass(frozen=True)
class Rule:
    name: str
    edit_id: str  # of the record that last wrote it
    conditions: Conditions
    earlier: list[EarlierConditions]
    destinations: list[Destination]
    secret: str | None  # sealed
    is_trusted: bool
    digest: str | None
    timezone: str
    scheduled_at: float

    def conditions_at(self, cursor: str) -> Conditions:
        return next((one.conditions for one in self.earlier if cursor <= one.until), self.conditions)
