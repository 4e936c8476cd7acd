"""Tells a command what the writer would change, and changes nothing."""

from collections import Counter

from evercrawl_core.contracts.records.corrections import Reextraction
from evercrawl_store.store import Store
from evercrawl_writer.corrections.reextraction import correct_page
from evercrawl_writer.offer_repository import OfferRepository


class DryRun:
    def __init__(self, store: Store) -> None:
        self._offers = OfferRepository(store, None)

    async def count_corrections(self, reextraction: Reextraction) -> Counter[str]:
        return await correct_page(self._offers, reextraction)
