"""Hands valid seeds and commands to the scheduler, and says what became of each entry."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict

from evercrawl_api.answers import Answer
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import EntryResult, Receipt
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.seeds.validation import InvalidSeedError, seed_id_of
from evercrawl_core.web.urls import site_of
from evercrawl_files.seed_files import Entry
from evercrawl_store.listed_seeds import overrulings
from evercrawl_store.seed_edits import TakenSeeds, faults_in_secrets

LISTING_SECONDS, POLL_SECONDS = 5, 0.1


class SeedDelivery:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._adding = asyncio.Lock()

    async def deliver(
        self, entries: list[Entry], *, only_new: bool, dry_run: bool, notes: list[str] | None = None
    ) -> Answer:
        if only_new and not dry_run:
            # The next such call is checked against the listing, so it waits until that has these seeds.
            async with self._adding:
                results, valid = await asyncio.to_thread(self._check, entries, only_new=True, dry_run=False)
                await self._submit(valid)
                await self._await_listing({seed_id_of(one) for one in valid if isinstance(one, Seed)})
        else:
            results, valid = await asyncio.to_thread(self._check, entries, only_new=only_new, dry_run=dry_run)
            await self._submit([] if dry_run else valid)
        return _receipt(results, notes or [], dry_run=dry_run)

    async def _submit(self, commands: list[Seed | SeedCommand]) -> None:
        if commands:
            await self._gateway.submit(commands)

    def _check(
        self, entries: list[Entry], *, only_new: bool, dry_run: bool
    ) -> tuple[list[EntryResult], list[Seed | SeedCommand]]:
        faults = faults_in_secrets([entry.command for entry in entries], self._gateway.store)
        taken = self._taken(entries) if only_new else None
        results: list[EntryResult] = []
        valid: list[Seed | SeedCommand] = []
        for index, entry in enumerate(entries):
            command = faults.get(index, entry.command)
            result = EntryResult(index, "valid" if dry_run else "accepted", place=entry.place or None)
            result.pages = len(command.watch) if isinstance(command, Seed) else 0
            results.append(result)
            if isinstance(command, InvalidSeedError):
                result.result, result.field, result.message = "invalid", str(command).partition(": ")[0], str(command)
            elif isinstance(command, SeedCommand):
                result.id = command.id
                valid.append(command)
            elif taken and (clash := taken.clash(command)):
                result.field, other = clash
                result.result, result.id, result.site = "exists", seed_id_of(other), site_of(other.url)
                result.url, result.message = command.url, _why_taken(result.field, other)
            else:
                result.id, result.site, result.url = seed_id_of(command), site_of(command.url), command.url
                valid.append(command)
                if taken:
                    taken.add(command)
        ties = overrulings(valid, self._gateway.store)
        for result in results:
            result.message = result.message or ties.get(result.id or "")
        return results, valid

    def _taken(self, entries: list[Entry]) -> TakenSeeds:
        with self._gateway.store() as store:
            return TakenSeeds(store, [one.command for one in entries if isinstance(one.command, Seed)])

    async def _await_listing(self, seed_ids: set[str]) -> None:
        def is_listed() -> bool:
            with self._gateway.store() as store:
                while waiting and store.seeds.get(waiting[-1]):
                    waiting.pop()
            return not waiting or time.monotonic() > deadline

        waiting, deadline = list(seed_ids), time.monotonic() + LISTING_SECONDS
        with suppress(FatalError, UnavailableError):  # they are accepted all the same
            while waiting and not await asyncio.to_thread(is_listed):
                await asyncio.sleep(POLL_SECONDS)


def _why_taken(field: str, other: Seed) -> str:
    if field == "id":
        return f"id: {seed_id_of(other)} is already the id of {other.url}; choose another, or edit that seed"
    return f"url: {other.url} is already there, as {seed_id_of(other)}; edit that seed instead"


def _receipt(results: list[EntryResult], notes: list[str], *, dry_run: bool) -> Answer:
    counts, fate = Counter[str](one.result for one in results), "valid" if dry_run else "accepted"
    refused = (one for kind in ("invalid", "exists") for one in results if one.result == kind)
    words = f"{counts[fate]} {fate}, {counts['invalid']} invalid"
    words += f", {counts['exists']} already there" * bool(counts["exists"])
    if bad := next(refused, None):
        words += f". {bad.place[0].upper() + bad.place[1:] if bad.place else f'Entry {bad.index}'}, {bad.message}"
    receipt = Receipt(bad.field if bad else None, words, counts["accepted"], counts["invalid"], results, notes)
    return Answer(asdict(receipt), 422 if counts["invalid"] else 409 if bad else 202)
