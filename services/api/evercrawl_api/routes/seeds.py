import asyncio
import time
from collections import Counter
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Request
from pydantic import AfterValidator

from evercrawl_api.answers import Answer
from evercrawl_api.bodies import BODY_RESPONSES, body_of_entries, entries_of
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import EntryResult, Page, Receipt, RejectedSeed, Schedule, StoredSeed
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.seeds.cron import clean_schedule, clean_timezone, explain_schedule, next_tick
from evercrawl_core.seeds.validation import COMMANDS, InvalidSeedError, parse_entry, seed_id_of
from evercrawl_core.web.urls import site_of
from evercrawl_store.listed_seeds import overrulings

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
    | {"action": {"enum": COMMANDS}},
}
_EXAMPLE: list[object] = [{"url": "https://shop.example/", "scheduler": "30 2 * * *"}]


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["seeds"])

    @router.post(
        "/seeds",
        status_code=202,
        response_model=Receipt,
        responses={
            **BODY_RESPONSES,
            422: {"model": Receipt, "description": "Some entries are invalid. The others were accepted"},
        },
        openapi_extra=body_of_entries(_ENTRY, _EXAMPLE),
    )
    async def send_seeds(request: Request, dry_run: bool = False) -> Answer:
        """Takes the same JSON as the seeds topic, and answers once the valid entries are safe."""
        parsed = await asyncio.to_thread(_parse, await entries_of(request))
        valid = [one for one in parsed if not isinstance(one, Exception)]
        ties = await asyncio.to_thread(overrulings, valid, gateway.store)
        if valid and not dry_run:
            await gateway.submit(valid)
        return _receipt(parsed, ties, dry_run=dry_run)

    @router.get("/seeds", response_model=Page[StoredSeed | RejectedSeed])
    def list_seeds(site: AnySite = None, limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """By id, with those that the topic rejected."""
        after = place_in(cursor) or ("", "")
        with gateway.store() as store:
            note = note_on_site(store, site)
            seeds = {(seed["id"], seed.get("site", "-")): seed for seed in store.seeds.with_rejected()}
        places = sorted(place for place in seeds if place > after and site in (None, place[1]))
        return page_of(((place, seeds[place]) for place in places), limit, **note)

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


def _parse(entries: list[object]) -> list[Seed | SeedCommand | InvalidSeedError]:
    def parse(entry: object) -> Seed | SeedCommand | InvalidSeedError:
        try:
            return parse_entry(entry)
        except InvalidSeedError as error:
            return error

    return list(map(parse, entries))


def _receipt(parsed: list[Seed | SeedCommand | InvalidSeedError], ties: dict[str, str], *, dry_run: bool) -> Answer:
    fate: Any = "valid" if dry_run else "accepted"
    entries = [
        EntryResult(index, "invalid", field=str(one).partition(": ")[0], message=str(one))
        if isinstance(one, Exception)
        else EntryResult(
            index, fate, *((seed_id_of(one), site_of(one.url)) if isinstance(one, Seed) else (one.id, None))
        )
        for index, one in enumerate(parsed)
    ]
    counts, bad = Counter(entry.result for entry in entries), next((one for one in entries if one.message), None)
    for entry in entries:
        entry.message = entry.message or ties.get(entry.id or "")
    words = f"{counts[fate]} {fate}, {counts['invalid']} invalid" + (
        f". Entry {bad.index}, {bad.message}" if bad else ""
    )
    receipt = Receipt(bad.field if bad else None, words, counts["accepted"], counts["invalid"], entries)
    return Answer(asdict(receipt), 422 if bad else 202)
