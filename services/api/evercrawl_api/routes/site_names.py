from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from evercrawl_api.answers import Answer
from evercrawl_api.gateway import Gateway
from evercrawl_api.shop_list import ShopList
from evercrawl_store.documents import Document


@dataclass
class SiteNames:
    names: dict[str, str]


def routes(gateway: Gateway, shop_list: ShopList) -> APIRouter:
    router = APIRouter(tags=["seeds"])

    @router.get("/site-names", response_model=SiteNames)
    def name_sites(sites: Annotated[str, Query(max_length=26_000, description="Split by commas.")]) -> Answer:
        """The name that each of these sites' seeds give it. A site with none, or with several, is left out."""
        seeds = defaultdict(list)
        with gateway.store() as store:
            for seed in shop_list.seeds_of(store, *sites.split(",")):
                seeds[seed["site"]].append(seed)
        return Answer({"names": {site: name for site, own in seeds.items() if (name := _name_of(own))}})

    return router


def _name_of(seeds: list[Document]) -> str | None:
    """A watch list is often named for its products, so the seeds that crawl the shop come first."""
    crawling = [seed for seed in seeds if not seed["watch"]]
    names = {seed["name"] for seed in crawling or seeds if seed["name"]}
    return names.pop() if len(names) == 1 else None
