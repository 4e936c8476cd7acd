import asyncio
from contextlib import suppress
from dataclasses import asdict

from fastapi import APIRouter
from starlette.responses import PlainTextResponse

from evercrawl_api.answers import Answer
from evercrawl_api.gateway import Gateway
from evercrawl_api.parameters import Id, Site
from evercrawl_api.parser import parse
from evercrawl_api.run_models import Source
from evercrawl_api.stored_pages import InRun, stored_page
from evercrawl_core.errors import BadRecordError
from evercrawl_rereading.price_source import locate_price


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["offers"])

    @router.get("/offers/{site}/{offer_id}/page", response_class=PlainTextResponse, response_model=None)
    def get_page(site: Site, offer_id: Id, run_id: InRun = None) -> PlainTextResponse:
        """The stored page that the offer was read from, as plain text."""
        text = stored_page(gateway, site, offer_id, run_id).text().encode(errors="replace")
        return PlainTextResponse(text, headers={"content-security-policy": "sandbox; default-src 'none'"})

    @router.get("/offers/{site}/{offer_id}/source", response_model=Source)
    async def get_source(site: Site, offer_id: Id, run_id: InRun = None) -> Answer:
        """The same page, with the place of the price in it."""
        stored, span = await asyncio.to_thread(stored_page, gateway, site, offer_id, run_id), None
        if stored.offer["price"]:
            todays, own = await asyncio.to_thread(stored.todays_hints), stored.page.hints
            with suppress(BadRecordError):
                span = await parse(locate_price, (stored.page, stored.offer, [todays] + [own] * (own != todays)))
        return await asyncio.to_thread(lambda: Answer(asdict(_source(stored.text(), span))))

    return router


def _source(text: str, span: tuple[int, int] | None) -> Source:
    if span is None:
        return Source(text, None, None)
    start, end = (len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2 for offset in span)
    return Source(text, start, end)
