"""evercrawl watches online shops and turns their pages into prices."""

from evercrawl._extract import extract
from evercrawl_core.records import Offer

__all__ = ["Offer", "extract"]
