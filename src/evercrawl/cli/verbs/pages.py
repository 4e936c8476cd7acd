import sys
from itertools import chain, islice
from typing import Annotated

import typer

from evercrawl.cli.known_names import run_named
from evercrawl.cli.options import Db, url_argument
from evercrawl.cli.store_choice import open_store
from evercrawl_core.errors import BadRecordError, FatalError
from evercrawl_files.formats import print_json_lines

app = typer.Typer(name="pages", help="Read the raw pages that a run stored.", no_args_is_help=True)
Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `evercrawl runs` shows it.")]


@app.command("list")
def list_pages(run: Run, db: Db = None) -> None:
    """Print a JSON line for each stored page of a run."""
    with open_store(db) as store:
        pages = store.pages.of_run(run)
        first = list(islice(pages, 1))
        if not first:  # a run's first pages may be stored before the run is
            run_named(store, run)
        print_json_lines(chain(first, pages))


@app.command()
def get(run: Run, url: Annotated[str, typer.Argument(metavar="URL", help="After redirects.")], db: Db = None) -> None:
    """Print a page's bytes, as the shop sent them."""
    wanted = url_argument(url, "URL")
    with open_store(db) as store:
        page = store.pages.get(run, wanted)
        try:
            body = store.pages.bodies.get(page["digest"]) if page else None
        except BadRecordError as error:
            raise FatalError(f"The stored page of {wanted} is damaged: {error}.") from None
    if body is None:
        raise FatalError(f"Run {run} has no stored page for {wanted}. It may have expired, or have been purged.")
    sys.stdout.buffer.write(body)
