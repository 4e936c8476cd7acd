"""Sends records to the service that stores them, and waits a while for its receipt."""

import asyncio
from collections.abc import Sequence
from typing import Any

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Problem
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_store.documents import Document

WAIT_SECONDS, POLL_SECONDS = 10, 0.2
RECEIPT_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": Problem, "description": "The service is behind. It has the request, and will apply it"},
    409: {"model": Problem, "description": "It cannot be done, and the message says why"},
}


async def applied(gateway: Gateway, topic: Topic, records: Sequence[Any], **more: Any) -> Answer:
    """The receipt of the last record, with `more`."""

    def receipt_of(record_id: str) -> Document | None:
        with gateway.store() as store:
            return store.receipts.get(record_id)

    await gateway.send(topic, records)
    for _ in range(round(WAIT_SECONDS / POLL_SECONDS)):
        await asyncio.sleep(POLL_SECONDS)
        if (receipt := await asyncio.to_thread(receipt_of, records[-1].id)) is not None:
            if "refusal" in receipt:
                raise RefusedError(409, None, receipt["refusal"])
            return Answer(receipt | more)
    words = f"The {spec_of(topic).consumers[0]} is behind, and will apply it."
    return Answer({"field": None, "message": words} | more, 202)
