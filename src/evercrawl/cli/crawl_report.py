"""What `crawl` and `demo` show: progress, then the offers, then how each run ended."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from urllib.parse import urlsplit

import typer
import uvloop

from evercrawl.cli.last_good_file import has_failed, hidden_prices, shortfall_of
from evercrawl.cli.printing import counts_in_words, print_table, say
from evercrawl.cli.progress import ProgressDisplay
from evercrawl.cli.seed_delivery import warn_of_overridden_seeds
from evercrawl.cli.seeds_not_due import offers_of_seeds_not_due
from evercrawl.embedded.database import Database
from evercrawl.embedded.job import Job
from evercrawl.embedded.ring import Ring
from evercrawl.topology import stages_of_one_machine
from evercrawl_core.causes.advice import advice_of, with_advice
from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX, Seed
from evercrawl_core.runtime.logs import log_as_json
from evercrawl_core.runtime.process_limits import raise_process_limits
from evercrawl_core.runtime.settings import Settings, load_settings
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_files.columns import OFFER_COLUMNS
from evercrawl_files.formats import print_json_lines
from evercrawl_files.output import Output
from evercrawl_store.documents import Document
from evercrawl_store.seed_edits import faults_in_secrets

TABLE_ROWS = 200
INTERRUPTED = 130


class _Counted:
    def __init__(self, offers: Iterator[Document]) -> None:
        self._offers = offers
        self.count = 0

    def __iter__(self) -> Iterator[Document]:
        for offer in self._offers:
            self.count += 1
            yield offer


def crawl_and_report(typed: list[Seed], db: Path, output: Output | None, *, fresh: bool = False) -> None:
    """With no `typed` seeds, it runs those of the file that are due."""
    settings = load_settings()
    addresses = (address for seed in typed for address in (seed.url, *seed.watch, *seed.proxies))
    typed_hostnames = {urlsplit(address).hostname or "" for address in addresses}
    log_as_json("crawl", logging.WARNING)
    raise_process_limits()
    seeds = {TYPED_SEED_PREFIX + seed_id_of(seed): seed for seed in typed}
    named = [replace(seed, id=seed_id) for seed_id, seed in seeds.items()]
    warn_of_overridden_seeds(named, db)
    with Database(db) as database:
        for fault in faults_in_secrets(named, lambda: nullcontext(database.store)).values():
            raise typer.BadParameter(str(fault))
        job = Job(database, list(seeds) or _due_seeds(database))
        if fresh:
            job.start_over()
        for seed in named:
            job.put(seed)
        if job.is_resumed:
            say(f"Resuming the crawl in {db}.")
        started = time.monotonic()
        try:
            uvloop.run(_crawl(database, job, settings, typed_hostnames))
        except KeyboardInterrupt:
            say("Stopped. The same command resumes the crawl.")
            raise typer.Exit(INTERRUPTED) from None
        seconds = time.monotonic() - started
        runs = job.stored_runs()
        offers: Iterator[Document] = (row for run in job.run_ids for row in database.file.offers_as_found(run))
        withheld = _why_not_to_write(output, runs, database)
        is_to_a_file = output and not (output.is_stream or withheld)
        resting = _Counted(offers_of_seeds_not_due(database, runs) if is_to_a_file and not typed else iter(()))
        count = sum(1 for _ in offers) if withheld else _write_offers(chain(offers, resting), output) - resting.count
        job.forget()
    where = f", written to {output.path}" if output and is_to_a_file else ""
    if resting.count:
        where += f" with {resting.count} more of the seeds that were not due"
    _summarise(runs, count, seconds, where)
    if withheld:
        say(withheld)
    if (withheld and runs) or any(map(has_failed, runs)):
        raise typer.Exit(1)


def _why_not_to_write(output: Output | None, runs: list[Document], database: Database) -> str | None:
    if output is None or output.is_stream:
        return None
    if not runs:
        return f"{output.path} is not written."
    if not (output.replaces_something or any(map(has_failed, runs))):
        return None
    last_runs = database.store.runs.last_by_seed([run["seed"] for run in runs])
    if shortfall := shortfall_of(runs, last_runs) or hidden_prices(runs, database):
        fate = "stays as it was" if output.replaces_something else "is not written"
        return f"{output.path} {fate}, since {shortfall}. `evercrawl export` has the latest known prices."
    return None


def _due_seeds(database: Database) -> list[str]:
    due = database.scheduler.seeds.due_or_running(time.time())
    return [seed_id for seed_id in due if not seed_id.startswith(TYPED_SEED_PREFIX)]


async def _crawl(database: Database, job: Job, settings: Settings, typed_hostnames: set[str]) -> None:
    async with Ring(database).running(stages_of_one_machine(job.browser, typed_hostnames), settings) as ring:
        with ProgressDisplay() as display:

            def is_done() -> bool:
                if display.wants_update:
                    display.update(database.scheduler.progress_of(job.run_ids))
                return job.is_done()

            job.is_done()
            await ring.turn_until(is_done)
        await ring.off_ring.catch_up()


def _write_offers(offers: Iterator[Document], output: Output | None) -> int:
    counted = _Counted(offers)
    if output:
        output.write(iter(counted), OFFER_COLUMNS)
        return counted.count
    if not sys.stdout.isatty():
        print_json_lines(iter(counted))
        return counted.count
    shown = sorted(islice(offers, TABLE_ROWS), key=lambda offer: (offer["site"], offer["name"] or ""))
    if shown:
        columns = ("sku", "price", "regular_price", "currency", "availability")
        rows = [((offer["name"] or "")[:50], *(offer[column] for column in columns)) for offer in shown]
        print_table(("NAME", "SKU", "PRICE", "WAS", "CURRENCY", "AVAILABILITY"), rows, right=("PRICE", "WAS"))
    if more := sum(1 for _ in offers):
        print(f"… and {more} more, which `evercrawl export` prints.")
    print(flush=True)
    return len(shown) + more


def _summarise(runs: list[Document], offers: int, seconds: float, where: str) -> None:
    for run in runs:
        say(
            f"{run['url']} {run['state']}"
            + (f": {with_advice(run['reason'], advice_of(run))}" if run["reason"] else "")
        )
        say(f"  URLs: {counts_in_words(run['counts'])}")
        if run.get("from_feed"):
            say(f"  The shop's feed gave {run['from_feed']} of the products, with no request for their pages.")
        if run["dropped_links"]:
            say(f"  Links not followed: {counts_in_words(run['dropped_links'])}")
    say(f"{offers} offer{'s' * (offers != 1)} in {seconds:.1f} s{where}." if runs else "No seed is due.")
