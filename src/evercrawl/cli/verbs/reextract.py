from collections import defaultdict
from contextlib import aclosing
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.hints import Currency, Rules, overridden, typed_hints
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
    from evercrawl.cli.correction_delivery import new_id
    from evercrawl.operations.reextraction import Rereading
    from evercrawl_core.contracts.records.corrections import Confirmation
    from evercrawl_core.runtime.parsers.pool import ParserPool, usable_cores

    by_site: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for run in store.runs.of_site(site):
        by_site[run["site"]].append(run)
    chosen = [run for runs in by_site.values() for run in runs if run_id in (None, run["run_id"])]
    if not chosen and (site or run_id):
        raise FatalError(f"There is no run {run_id or f'of {site}'}. `evercrawl runs` shows them all.")
    async with aclosing(ParserPool(usable_cores())) as parsers:
        work = Rereading(store, parsers, partial(overridden, typed=typed))
        for name, runs in by_site.items():
            ended = [run for run in runs if run["state"] != "running" and not run["dropped_at"]]
            ended.sort(key=lambda run: run["started_at"])
            if wanted := [run for run in ended if run_id in (None, run["run_id"])]:
                if not await store.clues.covers(name):  # the writer indexes a site when it first hears of it
                    await delivery.apply([Confirmation(name, new_id())])
                await work.read(correction_id := new_id(), wanted, ended)
                if not dry_run and next(work.corrections(), None):
                    await delivery.apply(chain(work.corrections(), [Confirmation(name, correction_id)]))
    counts = work.counts
    changes = ", ".join(f"{counts[kind]} {kind}" for kind in ("corrected", "added", "withdrawn"))
    say(f"{counts['pages']} pages read. Observations{' that would be' * dry_run}: {changes}.")
    for field, misses in sorted(work.rule_misses.items()):
        say(f"The rule for {field} found nothing on {misses} product pages.")
    if running := sum(run["state"] == "running" for run in chosen):
        say(f"Left as they are: {running} runs that have not ended.")
    if counts["unreadable"]:
        raise FatalError(
            f"{counts['unreadable']} pages were too large, or broke the parser. Their offers are unchanged."
        )
