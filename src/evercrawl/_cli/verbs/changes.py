from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

import typer

from evercrawl._cli.options import AsJson, Db, Since, Site, Until, site_argument, span_arguments
from evercrawl._cli.printing import print_table, say
from evercrawl._cli.store_choice import open_store
from evercrawl._files.output import Format, write_rows
from evercrawl_core.records import ChangeKind

TABLE_ROWS = 200
Kind = StrEnum("Kind", [kind.name for kind in ChangeKind if kind != ChangeKind.UNKNOWN])  # type: ignore[misc]


def changes(
    site: Site = None,
    kinds: Annotated[list[Kind] | None, typer.Option("--kind", case_sensitive=False, help="Repeatable.")] = None,
    since: Since = None,
    until: Until = None,
    last: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Only the newest. Default: {TABLE_ROWS}, or all with --json."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List new, repriced, restocked and delisted offers, oldest first."""
    wanted, span, limit = site_argument(site), span_arguments(since, until), last or (None if as_json else TABLE_ROWS)
    with open_store(db) as store:
        stored = store.changes.between(wanted, *span, newest_first=bool(limit))
        found = (change for _, change in stored if not kinds or change["kind"] in kinds)
        newest = list(islice(found, limit))[::-1] if limit else []
        if as_json:
            write_rows(newest if limit else found, Format.JSONL, None)
            return
        print_table(("AT", "CHANGE", "SITE", "SKU", "NAME", "OLD", "NEW", "REASON"), map(_listed, newest))
        if not last and next(found, None):
            say(f"These are the last {TABLE_ROWS}. --last or --json gives more.")


def _listed(change: dict[str, Any]) -> tuple[object, ...]:
    def in_words(state: dict[str, Any] | None) -> str | None:
        if state and change["kind"] == ChangeKind.STOCK:
            return state["availability"] or "unknown"
        return f"{state['price'] or 'no price'} {state['currency'] or ''}".strip() if state else None

    name = " ".join([change["name"] or "", *change["options"].values()])[:50]
    old, new = in_words(change["old"]), in_words(change["new"])
    return change["at"][:19] + "Z", change["kind"], change["site"], change["sku"], name, old, new, change["reason"]
