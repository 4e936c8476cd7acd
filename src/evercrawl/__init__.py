"""evercrawl watches online shops and turns their pages into prices."""

from evercrawl._extract import extract
from evercrawl._match import match
from evercrawl._read_pages import FetchedPage, read_pages
from evercrawl_core.contracts.records.offers import ConditionalPrice, Offer, Quantity, UnitPrice

__all__ = ["ConditionalPrice", "FetchedPage", "Offer", "Quantity", "UnitPrice", "extract", "match", "read_pages"]
