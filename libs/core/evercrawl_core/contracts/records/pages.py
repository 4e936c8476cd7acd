"""The topic `pages`: HTML for the extractors."""

from dataclasses import dataclass, field
from datetime import datetime

from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.ticket import Ticket, Ticketed


@dataclass(frozen=True, slots=True)
class Page(Ticketed):
    ticket: Ticket
    url: str
    fetched_at: datetime
    content_type: str = ""
    body: bytes = b""
    hints: Hints = field(default_factory=Hints)
    canonical: str | None = None
    needs_reading: bool = True
    digest: str | None = None
    has_validators: bool = False
