"""The topic `links`: a report on its way through the url-filter."""

from dataclasses import dataclass, field

from evercrawl_core.contracts.records.frontier import CarriesReport, Report
from evercrawl_core.contracts.records.requests import LinkRules


@dataclass(frozen=True, slots=True)
class Discovery(CarriesReport):
    report: Report
    origin: str
    scope: list[str]
    robots: bytes = b""
    link_rules: LinkRules = field(default_factory=LinkRules)
    ignore_params: list[str] = field(default_factory=list)
