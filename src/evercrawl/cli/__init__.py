"""The `evercrawl` command. The modules beside `verbs/` hold what verbs share."""

import gc
import os
import sqlite3
import sys
from typing import Annotated

import typer

from evercrawl.cli.repeated_filters import NoRepeatedFilters
from evercrawl.cli.verbs import (
    archive,
    catalog,
    changes,
    cluster,
    compare,
    config,
    copy,
    crawl,
    demo,
    dlq,
    doctor,
    explain,
    export,
    init,
    inspect,
    match,
    matches,
    notify,
    offers,
    pages,
    reextract,
    run,
    runs,
    seeds,
    serve,
    status,
)
from evercrawl_core.errors import FatalError

app = typer.Typer(
    cls=NoRepeatedFilters,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verb in (
    demo.demo,
    crawl.crawl,
    serve.serve,
    inspect.inspect,
    explain.explain,
    export.export,
    changes.changes,
    compare.compare,
    match.match,
    archive.archive,
    reextract.reextract,
    init.init,
    copy.copy,
    run.run,
    status.status,
    doctor.doctor,
    cluster.cluster,
):
    app.command()(verb)
for group in (seeds, runs, offers, catalog, matches, notify, pages, config, dlq):
    app.add_typer(group.app)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"evercrawl {version('evercrawl')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Watches online shops and turns their pages into prices. Try `evercrawl demo`."""


def main() -> None:
    gc.freeze()  # or leaving would walk all that was imported, which is a tenth of a short command
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # a locale may lack a shop's letters
    try:
        app(prog_name="evercrawl")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the last flush would complain again
        sys.exit(1)
    except (FatalError, OSError) as error:
        sys.exit(f"evercrawl: {error}")
    except sqlite3.DatabaseError as error:
        sys.exit(f"evercrawl: The SQLite file failed: {error}.")
