"""The topic `responses`: what each request gave."""

from dataclasses import dataclass, field
from datetime import datetime

from evercrawl_core.contracts.records.frontier import CarriesReport, Report
from evercrawl_core.contracts.records.requests import Hints, LinkRules, UrlKind


@dataclass(frozen=True, slots=True)
class Response(CarriesReport):
    report: Report
    url: str
    scope: list[str]
    fetched_at: datetime
    content_type: str = ""
    body: bytes = b""
    robots: bytes = b""
    hints: Hints = field(default_factory=Hints)
    link_rules: LinkRules = field(default_factory=LinkRules)
    kind: UrlKind = UrlKind.PAGE
    known_essence: str = ""
    is_checked: bool = False
    feed_total: int | None = None
