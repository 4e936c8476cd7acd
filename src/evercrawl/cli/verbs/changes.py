import sys
import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.known_names import check_site
from evercrawl.cli.options import AsJson, Db, Since, Site, Until, cursor_argument, site_argument, span_arguments
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import print_table, printable, say
from evercrawl.cli.store_choice import open_store
from evercrawl_core.contracts.records.price_changes import ChangeKind
from evercrawl_files.columns import CHANGE_COLUMNS, flat_change
from evercrawl_files.formats import Format

if TYPE_CHECKING:
    from evercrawl_store.store import Store

TABLE_ROWS = 200
POLL_SECONDS = 0.5
Kind = StrEnum("Kind", [kind.name for kind in ChangeKind if kind != ChangeKind.UNKNOWN])  # type: ignore[misc]
Change = dict[str, Any]


def changes(
    site: Site = None,
    kinds: Annotated[list[Kind] | None, typer.Option("--kind", case_sensitive=False, help="Repeatable.")] = None,
    since: Since = None,
    until: Until = None,
    last: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Only the newest. Default: {TABLE_ROWS} in a table, and else all."),
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Only those stored after the change with this cursor.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Go on printing new ones, until Ctrl-C.")] = False,
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
    db: Db = None,
) -> None:
    """List new, repriced, restocked and delisted offers, in the order in which they were stored."""
    from evercrawl_store.changes import in_order_of_storing, is_selected
    from evercrawl_store.cursors import end_of

    wanted, (start, end), cursor = site_argument(site), span_arguments(since, until), cursor_argument(after)
    output = choose_output(file, format, db)
    if follow and output.format != Format.JSONL:
        raise typer.BadParameter("it writes only JSON Lines, as to a .jsonl file", param_hint="--follow")
    if cursor and last:
        raise typer.BadParameter("it would skip changes that --after asks for", param_hint="--last")
    is_table = not (as_json or file or format)
    limit = last or (TABLE_ROWS if is_table and not cursor else None)
    is_wanted = partial(is_selected, kinds=kinds or [], since=start, until=end)
    with open_store(db) as store:
        check_site(store, wanted, db)
        reached = end_of(head := store.changes.head())
        if cursor and cursor > reached:
            raise typer.BadParameter(
                "it lies beyond the last change, so it is another installation's", param_hint="--after"
            )
        if cursor:
            found = (change for _, change in store.changes.after(cursor, wanted, head) if change and is_wanted(change))
            listed: Iterator[Change] = found
        else:
            by_time = store.changes.between(wanted, start, end, newest_first=bool(limit))
            stored = store.changes.before(reached, wanted) if limit and not (start or end) else by_time
            found = (change for _, change in stored if change and is_wanted(change) and change["cursor"] <= reached)
            listed = in_order_of_storing(islice(found, limit))
        later = _follow(store, reached, wanted, is_wanted) if follow else iter(())
        if is_table:
            print_table(("AT", "CHANGE", "SITE", "SKU", "NAME", "OLD", "NEW", "REASON", "CURSOR"), map(_listed, listed))
            if limit and not last and next(found, None):
                say(f"These are the last {TABLE_ROWS}. --last or --json gives more.")
            sys.stdout.flush()
            for change in chain.from_iterable(later):
                print(printable("  ".join(str(cell or "-") for cell in _listed(change))), flush=True)
        elif follow:
            output.append(chain([listed], later))
        else:
            output.write(listed if output.format.is_json else map(flat_change, listed), CHANGE_COLUMNS)


def _follow(
    store: "Store", cursor: str, site: str | None, is_wanted: Callable[[Change], bool]
) -> Iterator[list[Change]]:
    """It waits out a store that is down."""
    from evercrawl_core.errors import FatalError

    is_down = False
    while True:
        try:
            stored = store.changes.after(cursor, site, store.changes.head())
            while batch := list(islice(stored, TABLE_ROWS)):
                cursor = batch[-1][0]
                if news := [change for _, change in batch if change and is_wanted(change)]:
                    yield news
            is_down = False
        except FatalError:
            if not is_down:
                say("The store does not answer. Following goes on once it does.")
            is_down = True
        time.sleep(POLL_SECONDS)


def _listed(change: Change) -> tuple[object, ...]:
    def in_words(state: dict[str, Any] | None) -> str | None:
        if state and change["kind"] == ChangeKind.STOCK:
            return state["availability"] or "unknown"
        return f"{state['price'] or 'no price'} {state['currency'] or ''}".strip() if state else None

    name = " ".join([change["name"] or "", *change["options"].values()])[:50]
    told = (in_words(change["old"]), in_words(change["new"]), change["reason"], change["cursor"])
    return change["at"][:19] + "Z", change["kind"], change["site"], change["sku"], name, *told
