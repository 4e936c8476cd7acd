"""Traces a URL through its site's recent runs, from what they stored. Nothing is fetched."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from evercrawl.operations.guarded_reading import read_guarded
from evercrawl_core.causes.advice import advice_of, reason_and_advice
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.links import Discovery
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.seeds.request_options import link_rules_of
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.link_rules import reason_to_drop
from evercrawl_core.web.urls import host_of, site_of
from evercrawl_extraction.findings import Reading
from evercrawl_rereading.feed_rereading import fed_rows, feed_url_of
from evercrawl_store.documents import Document
from evercrawl_store.offers import source_url
from evercrawl_store.pages import page_of
from evercrawl_store.run_views import offers_of_page
from evercrawl_store.store import Store

RECENT_RUNS = 10
READ_RUNS = 100  # an id has the time at which its run was due, and one may have started much later
_DROPPED = {
    "off_site": "its host is not the seed's",
    "file": "it looks like a file, not a page",
    "action": "it looks as if it changes a cart or logs out",
    "denied": "it matches a deny pattern of the seed",
    "not_allowed": "it matches no allow pattern of the seed",
}


@dataclass
class Explanation:
    url: str
    steps: list[str] = field(default_factory=list)
    reading: Reading | None = None  # of its newest stored page, by today's extractor


def explain_url(store: Store, url: str) -> Explanation:
    site, found = site_of(url), Explanation(url)
    seeds = {seed["id"]: seed for seed in store.seeds.of_sites(site)}
    runs = sorted(islice(store.runs.newest_first(site), READ_RUNS), key=lambda run: run["started_at"], reverse=True)
    if not runs:
        waiting = [f"The seed {seed['id']} is {seed['state']}, and has not run yet." for seed in seeds.values()]
        found.steps = waiting or [f"No seed is on the site {site}. `evercrawl seeds list` shows rejected ones too."]
    explained: set[str] = set()
    for run in runs[:RECENT_RUNS]:
        page, outcome = store.pages.get(run["run_id"], url), store.pages.outcome(run["run_id"], url)
        if outcome and outcome["final_url"]:
            found.steps.append(f"In run {run['run_id']} it redirected to {outcome['final_url']}")
            page = store.pages.get(run["run_id"], outcome["final_url"])
        elif outcome and (outcome["outcome"] != Outcome.DUPLICATE or not page):
            why = reason_and_advice(url, outcome["outcome"], outcome["detail"])
            found.steps.append(f"In run {run['run_id']} its outcome was {outcome['outcome']}. {why}")
            page = None if outcome["outcome"] == Outcome.DEAD_LETTER else page  # it may kill this parser too
        elif not page and (rows := _from_its_feed(store, run, url, seeds.get(run["seed"]))):
            found.steps += _told_by_a_feed(rows) if run["seed"] not in explained else ()
        elif not page and run["seed"] not in explained:
            found.steps.append(f"Run {run['run_id']} has no trace of it: {_why_not(url, run, seeds.get(run['seed']))}.")
            found.steps += filter(None, [advice_of(run)] if run["state"] != "complete" else [])
        explained.add(run["seed"])
        if page and "is_feed" in page:
            found.steps.append(f"Run {run['run_id']} read it as a page of the shop's feed, at {page['fetched_at']}.")
            break
        if page and (body := store.pages.packed_body(page["digest"])) is not None:
            _read(found, store, page, body)
            break
    return found


def _from_its_feed(store: Store, run: Document, url: str, seed: Document | None) -> list[Document]:
    hints = Hints(market=seed.get("in_market"), ignore_params=seed["ignore_params"]) if seed else Hints()
    return fed_rows(store, run["site"], run["run_id"], url, hints) if run.get("from_feed") else []


def _told_by_a_feed(rows: list[Document]) -> Iterator[str]:
    yield f"Run {rows[0]['run_id']} did not request it, since the shop's feed gave its offers: {feed_url_of(rows[0])}"
    for row in rows:
        yield f"It stored the offer {row['offer_id']} with {_price_in(row, row['price_evidence'])}."


def _price_in(row: Document, source: str | None) -> str:
    price = f"{row['price']} {row['currency'] or ''}".strip()
    return f"{price}, from {source}" if row["price"] else f"no price: {row['no_price_reason']}"


def _read(found: Explanation, store: Store, stored: Document, body: bytes) -> None:
    run_id, page = stored["run_id"], page_of(stored, body)
    html = HtmlPage(unpack(body), page.content_type)
    found.url, found.reading = page.url, read_guarded(html, page.url, page.hints)
    found.steps.append(f"Run {run_id} fetched it at {stored['fetched_at']}.")
    rows = offers_of_page(store, stored)
    for row in rows:
        if source_url(row) == page.url:
            found.steps.append(f"It stored the offer {row['offer_id']} with {_price_in(row, row['price_source'])}.")
        else:
            found.steps.append(f"It repeats the offer {row['offer_id']}, which was read from {source_url(row)}")
    if len(rows) < len(found.reading.offers):
        missing = len(found.reading.offers) - len(rows)
        found.steps.append(
            f"It has not stored {missing} of its offers. If the run has ended, `evercrawl reextract` adds those "
            "that repeat no other page's."
        )


def _why_not(url: str, run: Document, seed: Document | None) -> str:
    if seed and seed["watch"]:
        return "its seed fetches only its watch list" if url not in seed["watch"] else "it did not get that far"
    rules = link_rules_of(Seed(run["url"], **{name: seed[name] for name in ("allow", "deny", "follow") if seed}))
    discovery = Discovery(Report(Ticket("", "", "", 0), Outcome.FETCHED), "", [host_of(run["url"])], link_rules=rules)
    if reason := reason_to_drop(url, discovery):
        return _DROPPED[reason]
    if run["state"] == "running":
        return f"it is still running, with {run['waiting']} URLs waiting" + f" ({run['reason']})" * bool(run["reason"])
    if run.get("from_feed"):
        return "the shop's feed does not list it, and a run that uses a feed follows no links"
    suspects = list(_suspects(run, seed or {}))
    return "no page or sitemap that it read links it" + "".join(f"; or {one}" for one in suspects)


def _suspects(run: Document, seed: Document) -> Iterator[str]:
    if run["state"] != "complete" or run["capped"]:
        yield f"it was left out, as the run is {run['state']} ({run['reason']})"
    if forbidden := run["dropped_links"].get("robots_denied"):
        yield f"it is among the {forbidden} links that robots.txt forbids, which `evercrawl inspect` tells"
    if limits := [name for name in ("max_depth", "follow") if seed.get(name) not in (None, [])]:
        yield f"it lies beyond the seed's {' or '.join(limits)}"
