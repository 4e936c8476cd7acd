from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.known_names import run_named
from evercrawl.cli.options import AsJson, Db, Site, site_argument
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import counts_in_words, print_table, say
from evercrawl.cli.store_choice import open_store
from evercrawl_core.causes.advice import with_advice
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.errors import FatalError
from evercrawl_files.formats import print_json_lines

if TYPE_CHECKING:
    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_store.store import Store

app = typer.Typer(name="runs")


@app.callback(invoke_without_command=True)
def runs(context: typer.Context, as_json: AsJson = False, site: Site = None, db: Db = None) -> None:
    """List runs, oldest first, with their state and their URLs by outcome."""
    if context.invoked_subcommand:
        context.obj = db
        return
    from evercrawl.cli.sorting import sorted_on_disk
    from evercrawl_store.known_sites import why_unknown
    from evercrawl_store.run_views import shown_run

    wanted = site_argument(site)
    with open_store(db) as store:
        if words := wanted and why_unknown(store, wanted):
            say(f"The site {words}")  # and no more, since a script may be waiting for a new seed's first run
        stored = sorted_on_disk(store.runs.of_site(wanted), lambda run: f"{run['started_at']} {run['run_id']}")
        found = (shown_run(store, run) for run in stored)
        if as_json:
            print_json_lines(found)
        else:
            print_table(("RUN", "STATE", "SEEDS", "URL", "OUTCOMES", "REASON"), map(_listed, found))


def _listed(run: dict[str, Any]) -> tuple[object, ...]:
    unfinished = {name: run[name] for name in ("waiting", "in_flight") if run[name]}
    counts = counts_in_words(run["counts"] | unfinished)
    state = run["state"] + " (paused)" * run["is_paused"] + " (dropped)" * bool(run["dropped_at"])
    reason = run["reason"] and with_advice(run["reason"], run["advice"])
    return run["run_id"], state, ", ".join(run["seeds"]), run["url"], counts, reason


@app.command()
def urls(
    context: typer.Context,
    run_id: Annotated[str, typer.Argument(metavar="RUN")],
    outcome: Annotated[
        Outcome | None,
        typer.Option("--outcome", metavar="OUTCOME", case_sensitive=False, help="Only this one, such as not_found."),
    ] = None,
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
    db: Db = None,
) -> None:
    """List each URL of a run, with its outcome and the reason."""
    from evercrawl_files.columns import RUN_URL_COLUMNS
    from evercrawl_store.run_views import urls_of_run, why_urls_are_missing

    output, wanted = choose_output(file, format, db := db or context.obj), outcome and outcome.value
    with open_store(db) as store:
        run = run_named(store, run_id)
        rows = (row for _, row in urls_of_run(store, run, wanted) if row)
        if as_json or file or format:
            output.write(rows, RUN_URL_COLUMNS)
        else:
            print_table(("OUTCOME", "URL", "REASON"), ((row["outcome"], row["url"], row["reason"]) for row in rows))
        if words := why_urls_are_missing(store, run, wanted):
            say(words)


@app.command()
def drop(context: typer.Context, run: Annotated[str, typer.Argument(metavar="RUN")], db: Db = None) -> None:
    """Take a bad run's observations back. Each offer returns to its last price from another run."""
    from evercrawl.cli.correction_delivery import correct

    correct(db or context.obj, partial(_drop, run))


async def _drop(run_id: str, store: "Store", delivery: "Delivery") -> None:
    from evercrawl.cli.correction_delivery import new_id
    from evercrawl_core.contracts.records.corrections import RunDrop

    run = run_named(store, run_id)
    if run["state"] == "running":
        raise FatalError(f"Run {run_id} has not ended. `evercrawl seeds cancel {run['seed']}` ends it.")
    receipt = await delivery.apply([RunDrop(run["site"], new_id(), datetime.now(UTC), run_id)])
    say(f"{receipt['withdrawn']} observations withdrawn.")
