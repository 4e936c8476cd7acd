"""Tells of a filter that would be passed over, or that names nothing. Either answer would look like a true one."""

from fastapi import Request

from evercrawl_api.answers import RefusedError
from evercrawl_store.catalog_views import why_behind
from evercrawl_store.documents import Document
from evercrawl_store.known_sites import why_unknown
from evercrawl_store.name_journal import Followed
from evercrawl_store.store import Store


async def refuse_unknown_parameters(request: Request) -> None:
    known = [field.alias for field in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            words = f"is not a parameter of this route, which takes {', '.join(known) or 'none'}"
            raise RefusedError(422, name[:100], words)
        if len(request.query_params.getlist(name)) > 1:
            raise RefusedError(422, name, "may be given only once")


def note_on_site(store: Store, site: str | None) -> dict[str, str]:
    """No refusal, since a caller may be waiting for the site of a seed that it has just sent."""
    words = site and why_unknown(store, site)
    return {"message": f"site: {words}"} if words else {}


def note_on_matcher(store: Store, site: str | None, versions: Followed[int]) -> dict[str, str]:
    words = why_behind(store, site, versions)
    return {"message": words} if words else {}


def known_product(store: Store, product_id: str) -> Document:
    if (product := next(store.catalog.named([product_id]), None)) is None:
        raise RefusedError(404, "id", "the catalogue has no such product")
    return product


def check_offers(store: Store, site: str, *offer_ids: str) -> None:
    if missing := [offer_id for offer_id in offer_ids if store.offers.whole(site, offer_id) is None]:
        raise RefusedError(404, "offer_id", f"{site} has no offer {missing[0]}")
