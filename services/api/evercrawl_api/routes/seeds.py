import asyncio
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Request
from pydantic import AfterValidator

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.bodies import BODY_OF_A_FILE, BODY_RESPONSES, FILE_RESPONSES, body_of_entries, entries_of, uploaded
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, Receipt, RejectedSeed, Schedule, StoredSeed
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit
from evercrawl_api.seed_delivery import SeedDelivery
from evercrawl_api.shop_list import ShopList, place_by_id
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.cron import clean_schedule, clean_timezone, explain_schedule, next_tick
from evercrawl_core.seeds.fields import clean_tags
from evercrawl_core.seeds.validation import COMMANDS, InvalidSeedError, parse_entry
from evercrawl_files.seed_files import Entry, parse_seed_file
from evercrawl_files.watch_lists import watch_lists

_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_ENTRY = {
    "type": "object",
    "description": "A seed, with any field that a listed one has, or an action with a seed's id or url.",
    "properties": {
        "url": _TEXT,
        "id": _TEXT,
        "scheduler": _TEXT,
        "timezone": _TEXT,
        "rate": _NUMBER,
        "max_pages": _NUMBER,
        "name": _TEXT,
        "tags": {"type": "array", "items": _TEXT},
    }
    | {"action": {"enum": COMMANDS}, "last_run_id": _TEXT},
}
_EXAMPLE: list[object] = [{"url": "https://shop.example/", "scheduler": "30 2 * * *"}]
_REFUSALS: dict[int | str, dict[str, Any]] = {
    409: {"model": Receipt, "description": "With only_new, some seeds are already there. The others were accepted"},
    422: {"model": Receipt, "description": "Some entries are invalid. The others were accepted"},
}
_OnlyNew = Annotated[bool, Query(description="Refuses a seed whose id or address is already there.")]
_Default = Annotated[str, Query(max_length=2000, description="For the rows that have none.")]


def routes(gateway: Gateway, shop_list: ShopList) -> APIRouter:
    router, delivery = APIRouter(tags=["seeds"]), SeedDelivery(gateway)

    @router.post(
        "/seeds",
        status_code=202,
        response_model=Receipt,
        responses=BODY_RESPONSES | _REFUSALS,
        openapi_extra=body_of_entries(_ENTRY, _EXAMPLE),
    )
    async def send_seeds(request: Request, dry_run: bool = False, only_new: _OnlyNew = False) -> Answer:
        """Takes the same JSON as the seeds topic, and answers once the valid entries are safe."""
        entries = await asyncio.to_thread(_parse, await entries_of(request))
        return await delivery.deliver(entries, only_new=only_new, dry_run=dry_run)

    @router.post(
        "/seeds/file",
        status_code=202,
        response_model=Receipt,
        responses=FILE_RESPONSES | _REFUSALS,
        openapi_extra=BODY_OF_A_FILE,
    )
    async def send_seed_file(
        request: Request,
        name: Annotated[str, Query(max_length=400, description="The file's. Its content tells the format.")] = "",
        kind: Annotated[Literal["shops", "watch"], Query(alias="as", description="watch: a list a site.")] = "shops",
        scheduler: Annotated[_Default, AfterValidator(_unless_empty(clean_schedule))] = "",
        timezone: Annotated[_Default, AfterValidator(_unless_empty(clean_timezone))] = "",
        tags: Annotated[_Default, AfterValidator(_unless_empty(clean_tags))] = "",
        dry_run: bool = False,
        only_new: _OnlyNew = False,
    ) -> Answer:
        """Takes a file or pasted text, as `seeds apply` does."""
        given = {"scheduler": scheduler, "timezone": timezone, "tags": tags}
        defaults: dict[str, object] = {field: value for field, value in given.items() if value}
        notes: list[str] = []
        async with uploaded(request, name) as file:
            entries = await asyncio.to_thread(_read, file, defaults, notes, is_watched=kind == "watch")
        return await delivery.deliver(entries, only_new=only_new, dry_run=dry_run, notes=notes)

    @router.get("/seeds/one", response_model=StoredSeed)
    def get_seed(seed_id: Annotated[str, Query(alias="id", min_length=1, max_length=200)]) -> Answer:
        """With all of its settings. Sent back, a secret that is `***` keeps its value."""
        with gateway.store() as store:
            if seed := store.seeds.get(seed_id):
                return Answer(seed)
        raise RefusedError(404, "id", "no seed has it")

    @router.get("/seeds", response_model=Page[StoredSeed | RejectedSeed])
    def list_seeds(site: AnySite = None, limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """By id, with those that the topic rejected."""
        after = place_in(cursor) or ("", "")
        with gateway.store() as store:
            seeds = store.seeds.of_sites(site) if site else shop_list.seeds_from(store, after[0], limit + 2)
            entries = ((place, seed) for seed in seeds if (place := place_by_id(seed)) > after)
            return page_of(entries, limit, **note_on_site(store, site))

    @router.get("/schedule", response_model=Schedule)
    def preview_schedule(
        when: Annotated[str, Query(max_length=200, examples=["every day at 02:30"]), AfterValidator(clean_schedule)],
        timezone: Annotated[str, Query(max_length=100), AfterValidator(clean_timezone)] = "UTC",
    ) -> Answer:
        """A schedule as cron, and its next three runs."""
        ticks: list[float] = []
        while len(ticks) < 3 and (tick := next_tick(when, timezone, ticks[-1] if ticks else time.time())):
            ticks.append(tick)
        runs = [datetime.fromtimestamp(tick, ZoneInfo(timezone)).isoformat() for tick in ticks]
        return Answer({"cron": when, "meaning": explain_schedule(when), "timezone": timezone, "next_runs": runs})

    return router


def _unless_empty(clean: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: text.strip() and clean(text)


def _parse(values: list[object]) -> list[Entry]:
    def parse(value: object) -> Seed | SeedCommand | InvalidSeedError:
        try:
            return parse_entry(value)
        except InvalidSeedError as error:
            return error

    return [Entry("", parse(value)) for value in values]


def _read(file: Path, defaults: dict[str, object], notes: list[str], *, is_watched: bool) -> list[Entry]:
    try:
        entries = parse_seed_file(file.read_bytes(), notes.append, defaults, splits_lines=is_watched)
    except FatalError as error:
        raise RefusedError(400, "body", f"cannot be read, so nothing was accepted. {error}") from None
    if not entries:
        raise RefusedError(400, "body", " ".join(["holds no seeds.", *notes]))
    return watch_lists(entries) if is_watched else entries
