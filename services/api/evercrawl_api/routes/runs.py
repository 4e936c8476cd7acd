from fastapi import APIRouter

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, Run
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Id, Limit, Site, sites_from


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["runs"])

    @router.get("/runs", response_model=Page[Run])
    def list_runs(site: AnySite = None, limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """Site by site, the newest first."""
        with gateway.store() as store:
            note = note_on_site(store, site)
            sites = sites_from(store, site, place_in(cursor))
            runs = (run for name, before in sites for run in store.runs.newest_first(name, before))
            return page_of((((run["site"], run["run_id"]), run) for run in runs), limit, **note)

    @router.get("/runs/{site}/{run_id}", response_model=Run)
    def get_run(site: Site, run_id: Id) -> Answer:
        with gateway.store() as store:
            if (run := store.runs.get(site, run_id)) is None:
                raise RefusedError(404, "run_id", f"{site} has no such run")
            return Answer(run)

    return router
