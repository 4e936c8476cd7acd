from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, Run
from evercrawl_api.paging import Entries, Place, bad_cursor, page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Id, Limit, Site, sites_from
from evercrawl_api.run_models import RunUrl
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_files.columns import RUN_COLUMNS, RUN_URL_COLUMNS
from evercrawl_store.documents import Document
from evercrawl_store.run_views import shown_run, urls_of_run, why_urls_are_missing
from evercrawl_store.store import Store

SeedId = Annotated[str | None, Query(min_length=1, max_length=200, description="Only the runs of this seed.")]


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["runs"])

    @router.get("/runs", response_model=Page[Run], responses=DOWNLOAD_RESPONSES)
    def list_runs(
        site: AnySite = None, seed: SeedId = None, limit: Limit = PAGE, cursor: Cursor = None, format: Download = None
    ) -> Response:
        """Site by site, the newest first."""
        with gateway.store() as store:
            if format:
                return download(format, "runs", _runs(store, site, seed, None), RUN_COLUMNS, _with_totals)
            return page_of(_runs(store, site, seed, place_in(cursor)), limit, **note_on_site(store, site))

    @router.get("/runs/{site}/{run_id}", response_model=Run)
    def get_run(site: Site, run_id: Id) -> Answer:
        with gateway.store() as store:
            return Answer(shown_run(store, _run(store, site, run_id)))

    @router.get("/runs/{site}/{run_id}/urls", response_model=Page[RunUrl], responses=DOWNLOAD_RESPONSES)
    def list_urls(
        site: Site,
        run_id: Id,
        outcome: Outcome | None = None,
        limit: Limit = PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """Outcome by outcome, each in the order of the crawl. A `message` says where some are missing."""
        with gateway.store() as store:
            run, wanted = _run(store, site, run_id), outcome and outcome.value
            if format:
                return download(format, f"urls-{run_id}", urls_of_run(store, run, wanted), RUN_URL_COLUMNS)
            try:
                entries = urls_of_run(store, run, wanted, place_in(cursor))
            except ValueError:
                raise bad_cursor() from None
            words = why_urls_are_missing(store, run, wanted)
            return page_of(entries, limit, **({"message": words} if words else {}))

    return router


def _run(store: Store, site: str, run_id: str) -> Document:
    if (run := store.runs.get(site, run_id)) is None:
        raise RefusedError(404, "run_id", f"{site} has no such run")
    return run


def _runs(store: Store, site: str | None, seed: str | None, after: Place | None) -> Entries:
    sites = [site] if site else _sites_of(store, seed) if seed else None
    for name, before in sites_from(store, sites, after):
        for run in store.runs.newest_first(name, before):
            yield (name, run["run_id"]), shown_run(store, run) if seed in (None, *run["seeds"]) else None


def _sites_of(store: Store, seed_id: str) -> list[str]:
    """A seed that was removed, or moved to another site, still has its last run where it was."""
    listed = {seed["site"] for seed in store.seeds.valid([seed_id])}
    return list(listed | {site for site, _ in store.runs.last_by_seed([seed_id])})


def _with_totals(run: Document) -> Document:
    return run | {"products": run["counts"].get(Outcome.PRODUCT, 0), "urls": sum(run["counts"].values())}
