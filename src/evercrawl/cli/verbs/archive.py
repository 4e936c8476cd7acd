from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import typer

from evercrawl.cli.options import DEFAULT_DB, Db
from evercrawl.cli.printing import say
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.errors import FatalError, UnavailableError


def archive(
    destination: Annotated[str, typer.Argument(metavar="DEST", help="A folder, or such as s3://bucket/prefix.")],
    purge: Annotated[bool, typer.Option("--purge", help="Delete from the store what was read back.")] = False,
    keep: Annotated[float, typer.Option(min=0, max=36500, metavar="DAYS", help="With --purge: spare recent runs.")] = 0,
    every_run: Annotated[bool, typer.Option("--all", help="Also read back what earlier passes archived.")] = False,
    db: Db = None,
) -> None:
    """Copy the history of ended runs to Parquet, and raw pages to WARC. Safe to repeat and to kill."""
    if not (find_spec("pyarrow") and find_spec("warcio")):
        raise FatalError("The archive needs an extra: install evercrawl with [archive].")
    if (keep and not purge) or not destination.strip():
        raise typer.BadParameter("DEST must not be empty, and --keep goes with --purge")
    import asyncio

    from evercrawl.embedded.file_lock import lock_file
    from evercrawl.operations.archive.archive_pass import ArchivePass
    from evercrawl_files.protected import refuse_if_protected

    if "://" not in destination or destination.startswith("file://"):
        folder = unquote(urlsplit(destination).path) if "://" in destination else destination
        refuse_if_protected(Path(folder), db or DEFAULT_DB)
    with open_store(db) as store, nullcontext() if cluster_settings(db) else lock_file(db or DEFAULT_DB, ".archive"):
        work = ArchivePass(store, purge_after_days=keep if purge else None, every_run=every_run)
        try:
            asyncio.run(work.run(destination))
        except UnavailableError as error:
            raise FatalError(f"{error}. The same command goes on from here.") from None
    say("Archived {observations} observations and {pages} pages.".format_map(work.written))
    if purge:
        say("Purged {observations} observations and {pages} pages.".format_map(work.purged))
    for problem in work.problems:
        say(problem)
    if work.problems:
        raise FatalError(f"{len(work.problems)} runs are not archived, and none of them was purged.")
