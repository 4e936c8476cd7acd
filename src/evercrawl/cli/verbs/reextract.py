from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.hints import Currency, Rules, overridden, typed_hints
from evercrawl.cli.known_names import run_named
from evercrawl.cli.options import Db, Site, site_argument
from evercrawl.cli.printing import say
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_core.contracts.records.requests import Hints
    from evercrawl_store.store import Store


def reextract(
    site: Site = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Only this run.")] = None,
    rule: Rules = None,
    currency: Currency = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would change.")] = False,
    db: Db = None,
) -> None:
    """Read the stored pages again, with today's extractor and the seeds' rules, and correct the stored prices.

    Nothing is fetched. It is safe to kill and to repeat.
    """
    from evercrawl.cli.correction_delivery import correct

    wanted, typed = site_argument(site), typed_hints(rule, currency)
    if (rule or currency) and not (site or run):
        raise typer.BadParameter("they are for one shop: add --site or --run", param_hint="--rule and --currency")
    correct(db, partial(_read_again, wanted, run, typed, dry_run))


async def _read_again(
    site: str | None, run_id: str | None, typed: "Hints", dry_run: bool, store: "Store", delivery: "Delivery"
) -> None:
    from evercrawl.topology import dry_run as writers_dry_run
    from evercrawl_core.runtime.parsers.pool import ParserPool, usable_cores
    from evercrawl_rereading.reextraction import Rereading

    named = site or (run_named(store, run_id)["site"] if run_id is not None else None)
    if site and not any(run_id in (None, run["run_id"]) for run in store.runs.newest_first(site)):
        raise FatalError(f"There is no run {run_id or f'of {site}'}. `evercrawl runs` shows them all.")
    sites = [named] if named else list(store.sites())
    async with aclosing(ParserPool(usable_cores())) as parsers:
        override = partial(overridden, typed=typed)
        work = Rereading(store, parsers.run, writers_dry_run(store), delivery.apply, dry_run=dry_run, override=override)
        for name in sites:
            await work.correct(name, run_id)
    for line in work.summary():
        say(line)
    if failure := work.failure():
        raise FatalError(failure)
