import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.hints import Currency, Rules, overridden, typed_hints
from evercrawl.cli.options import DEFAULT_DB, Db, url_argument
from evercrawl.cli.printing import say
from evercrawl.cli.seed_names import seeds_around
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.causes.advice import reason_and_advice
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import BadRecordError, FatalError, TooLargeError

if TYPE_CHECKING:
    from evercrawl_core.contracts.records.responses import Response


def inspect(
    page: Annotated[str, typer.Argument(metavar="URL|FILE", help="A page to fetch, a saved one, or - for stdin.")],
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Where a saved page came from.")] = None,
    seed: Annotated[
        str | None, typer.Option("--seed", metavar="SEED", help="Read it as this stored seed, or seed file, would.")
    ] = None,
    rule: Rules = None,
    currency: Currency = None,
    render: Annotated[bool, typer.Option("--render", help="Load the URL in a browser.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    db: Db = None,
) -> None:
    """Show one page's offers, where each value came from, and what was rejected and why."""
    from evercrawl.cli.evidence_report import print_as_json, print_for_people
    from evercrawl.operations.guarded_reading import read_guarded
    from evercrawl_core.contracts.packing import html_text, unpack
    from evercrawl_core.web.html_page import HtmlPage

    typed = typed_hints(rule, currency)
    if page == "-" or ("://" not in page and (Path(page).exists() or page.lower().endswith((".html", ".htm")))):
        html = html_text(_read_file(page))
        address = url_argument(url, "--url") if url else _own_address(html)
        options = _seed_named(seed, address, db, fetches=False)
    else:
        address = url_argument(page, "URL|FILE")
        options = _seed_named(seed, address, db, fetches=True)
        response = _fetch(address, replace(options, render=[".*"]) if render else options)
        html, address = html_text(unpack(response.body), response.content_type), response.url
    reading = read_guarded(HtmlPage(html), address, overridden(Hints(options.currency, options.rules), typed))
    (print_as_json if as_json else print_for_people)(address, reading)


def _read_file(name: str) -> bytes:
    import gzip
    from contextlib import nullcontext

    from evercrawl_core.contracts.packing import MAX_BODY_BYTES

    opener = gzip.open if name.endswith(".gz") else open
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else opener(name, "rb") as file:
            body: bytes = file.read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError) as error:
        raise FatalError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None
    if len(body) > MAX_BODY_BYTES:
        raise FatalError(f"{name} is over {MAX_BODY_BYTES // 2**20} MiB, the most that a page may be.")
    return body


def _own_address(html: str) -> str:
    """A page's markup is its own only if it names the page's URL."""
    from evercrawl_core.runtime.parsers.call import call_parser
    from evercrawl_extraction.document import declared_url

    try:
        return call_parser(declared_url, html)
    except BadRecordError:
        return ""  # its reading will say why


def _fetch(url: str, seed: Seed) -> "Response":
    import uvloop

    from evercrawl.embedded.one_page import fetch_one
    from evercrawl_core.contracts.outcomes import Outcome
    from evercrawl_core.runtime.parsers.call import call_parser
    from evercrawl_core.runtime.settings import load_settings
    from evercrawl_extraction.responses.reading import ended, read_response

    response = uvloop.run(fetch_one(url, seed, load_settings()))
    try:
        report = call_parser(read_response, response)[0] if response.body else response.report
    except BadRecordError as error:
        outcome = Outcome.TOO_LARGE if isinstance(error, TooLargeError) else Outcome.DEAD_LETTER
        report = ended(response, outcome, str(error))
    if report.outcome != Outcome.FETCHED:
        raise FatalError(f"{url} {report.outcome}: {reason_and_advice(url, report.outcome, report.detail)}")
    return response


def _seed_named(name: str | None, address: str, db: Path | None, *, fetches: bool) -> Seed:
    from evercrawl_core.web.urls import host_of
    from evercrawl_files.seed_files import read_seed_file

    if name is None:
        return Seed(address)
    if not Path(name[:250]).is_file():
        with open_store(db) as store:
            for seed in seeds_around(store, [name]):
                if seed["state"] != "rejected" and name in (seed["id"], seed["url"], seed["url"].rstrip("/")):
                    if fetches and (seed["headers"] or seed["cookies"] or seed["proxies"]):
                        return _with_its_secrets(seed["id"], db)
                    names = ("url", "currency", "rules", "language", "render", "secret")
                    return Seed(**{key: seed[key] for key in names if key in seed})
        raise FatalError(f"No seed has the id or URL {name!r}. `evercrawl seeds list` shows them all.")
    entries = read_seed_file(Path(name).absolute(), say)
    seeds = [entry.command for entry in entries if isinstance(entry.command, Seed)]
    fitting = seeds if len(entries) == 1 else [one for one in seeds if address and host_of(one.url) == host_of(address)]
    if fitting:
        return fitting[0]
    errors = [f"{entry.place}: {entry.command}" for entry in entries if isinstance(entry.command, Exception)]
    raise FatalError(f"{name}, {errors[0]}" if errors else f"{name} has no seed for this page's host.")


def _with_its_secrets(seed_id: str, db: Path | None) -> Seed:
    """A seed is listed without them. A fetch without them would show our address, and another market's price."""
    from contextlib import closing

    from evercrawl_scheduler.embedded import stored_seed
    from evercrawl_store.sqlite import SqliteBackend

    if not cluster_settings(db):
        with closing(SqliteBackend(db or DEFAULT_DB, create=False)) as file:
            if seed := stored_seed(file.db, seed_id):
                return seed
    raise FatalError(
        f"The secrets of {seed_id} cannot be read here, so nothing was fetched. "
        "Give --seed the seed's file, or inspect a page from `evercrawl pages get`."
    )
