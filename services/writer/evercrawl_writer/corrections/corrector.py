"""Applies each correction once, and leaves a receipt for the command that waits."""

from dataclasses import replace

from evercrawl_core.contracts.records.corrections import Correction, Merge, Reextraction, RunDrop, Split
from evercrawl_writer.corrections.merge import merge
from evercrawl_writer.corrections.reextraction import correct_page
from evercrawl_writer.corrections.revision import RefusedError
from evercrawl_writer.corrections.run_drop import drop_run
from evercrawl_writer.corrections.split import completed, split
from evercrawl_writer.offer_repository import OfferRepository


class Corrector:
    def __init__(self, repository: OfferRepository) -> None:
        self._repository = repository

    async def apply(self, correction: Correction) -> None:
        receipts = self._repository.store.receipts
        if await receipts.fetch(correction.id) is not None:
            return
        if isinstance(correction, Reextraction):  # its confirmation follows the last of them
            await correct_page(self._repository, correction)
            return
        receipt: dict[str, object] = {}
        try:
            if isinstance(correction, RunDrop):
                receipt["withdrawn"] = await drop_run(self._repository, correction)
            elif isinstance(correction, Merge):
                await merge(self._repository, correction)
                receipt["offer_id"] = correction.offer_id
            elif isinstance(correction, Split):
                order = await self._completed(correction)
                receipt = {"offer_id": await split(self._repository, order), "run_id": order.run_id, "url": order.url}
        except RefusedError as error:
            receipt["refusal"] = str(error)
        await receipts.put(correction.id, receipt)

    async def _completed(self, order: Split) -> Split:
        """Where to split is noted first, since after half a split it would seem to be elsewhere."""
        receipts, key = self._repository.store.receipts, f"{order.id} where"
        if noted := await receipts.fetch(key):
            return replace(order, **noted)
        order = await completed(self._repository, order)
        await receipts.put(key, {"merged_id": order.merged_id, "run_id": order.run_id, "url": order.url})
        return order
