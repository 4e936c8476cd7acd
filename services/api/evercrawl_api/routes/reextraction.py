import asyncio
import re

from fastapi import APIRouter

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Problem
from evercrawl_api.parameters import Id, Site
from evercrawl_api.reextraction_jobs import ReextractionJobs
from evercrawl_api.run_models import Job, StartedJob
from evercrawl_api.shop_list import ShopList
from evercrawl_store.documents import Document

_JOB_ID = re.compile(r"(dry-)?(\d{1,9})")


def routes(gateway: Gateway, shop_list: ShopList) -> APIRouter:
    router, jobs = APIRouter(tags=["rules"]), ReextractionJobs(gateway)

    def seeds_of(site: str) -> list[Document]:
        with gateway.store() as store:
            if next(store.runs.newest_first(site), None) is None:
                raise RefusedError(404, "site", f"{site} has had no run")
            return shop_list.seeds_of(store, site)

    @router.post(
        "/reextract/{site}",
        status_code=202,
        response_model=StartedJob,
        responses={409: {"model": Problem, "description": "One is under way with other rules"}},
    )
    async def start_reextraction(site: Site, dry_run: bool = False) -> Answer:
        """Corrects the site's history from its stored pages, with today's rules. A repeated call joins the first."""
        number = await jobs.start(site, await asyncio.to_thread(seeds_of, site), dry_run=dry_run)
        return Answer({"job": f"{'dry-' * dry_run}{number}"}, 202)

    @router.get("/reextract/{site}/{job_id}", response_model=Job)
    async def get_reextraction(site: Site, job_id: Id) -> Answer:
        named = _JOB_ID.fullmatch(job_id)
        if not named or not (job := await jobs.find(site, int(named[2]), dry_run=bool(named[1]))):
            raise RefusedError(404, "job_id", f"{site} has no such job")
        return Answer({name: job[name] for name in ("state", "counts", "message")})

    return router
