import asyncio
import uuid
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.filters import check_offers
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Corrected
from evercrawl_api.parameters import ID_PATTERN, Id, Site, Url
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.contracts.records.corrections import Merge, Split
from evercrawl_core.contracts.topics import Topic


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["offers"])

    def check(site: str, *offer_ids: str) -> None:
        with gateway.store() as store:
            check_offers(store, site, *offer_ids)

    async def apply(correction: Merge | Split) -> Answer:
        return await applied(gateway, Topic.PRODUCTS, [correction])

    @router.post("/offers/{site}/{offer_id}/merge/{other_id}", response_model=Corrected, responses=RECEIPT_RESPONSES)
    async def merge_offers(site: Site, offer_id: Id, other_id: Id) -> Answer:
        """Makes one history of two, under the first id."""
        await asyncio.to_thread(check, site, offer_id, other_id)
        return await apply(Merge(site, uuid.uuid4().hex, datetime.now(UTC), offer_id, other_id))

    @router.post("/offers/{site}/{offer_id}/split", response_model=Corrected, responses=RECEIPT_RESPONSES)
    async def split_offer(
        site: Site,
        offer_id: Id,
        run_id: Annotated[
            str | None, Query(pattern=ID_PATTERN, description="The first to see another product.")
        ] = None,
        url: Url = None,
    ) -> Answer:
        """Makes two offers of one, and gives the other's id. By default it undoes the last merge, rename or move."""
        if run_id and url:
            raise RefusedError(422, "url", "cannot go with run_id")
        await asyncio.to_thread(check, site, offer_id)
        return await apply(Split(site, uuid.uuid4().hex, datetime.now(UTC), offer_id, run_id=run_id, url=url))

    return router
