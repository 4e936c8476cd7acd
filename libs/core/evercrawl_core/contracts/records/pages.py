"""The topic `pages`: HTML for the extractors."""

from dataclasses import dataclass, field
from datetime import datetime

from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.ticket import Ticket, Ticketed

STORED_COPY_SECONDS = 7 * 86400  # for so long after a body was fetched, a 304 may name it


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
    is_feed: bool = False
