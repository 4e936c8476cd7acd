"""An ended run's final state, and the reasons why it may have missed products."""

from collections.abc import Iterator
from dataclasses import dataclass

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.outcomes import HARMLESS, PAGES, REFUSALS, Outcome
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState
from evercrawl_core.web.robots import MAX_ROBOTS_BYTES
from evercrawl_scheduler.frontier.url_lifecycle import LAST_FAILURE, SEED_EXAMPLE
from evercrawl_scheduler.state.rows import RunRow

MAX_NAMED_SHAPES = 3
STRAY_HTTP_ERRORS = 3  # any shop has a few broken links
# With fewer products than this for each failed page, the failures are no strays, and the run is partial.
PRODUCTS_PER_HTTP_ERROR = 4
PRODUCTS_PER_KNOWN_HTTP_ERROR = 10  # stricter, since these pages are known to have had a product
PRODUCTS_PER_LOGIN = 2
# With fewer products than this for each page that is blank without scripts, the shop needs a browser.
PRODUCTS_PER_BLANK_PAGE = 2
GONE_SHARE = 0.5  # of known products. Some always sell out, but most do not in one run
_CAUSE_OF = {Outcome.BLOCKED: "blocked", Outcome.THROTTLED: "blocked", Outcome.LOGIN_REQUIRED: "login_required"}
_CAUSE_OF_SEED = _CAUSE_OF | {Outcome.OFF_SITE: "moved", Outcome.ROBOTS_DENIED: "robots_txt"}
_IN_WORDS = {"moved": "the shop has moved; ", "login_required": "a login is required; "}
Finding = tuple[str, str]  # a cause, and its words


@dataclass(frozen=True)
class RunResult:
    state: RunState
    reason: str | None
    causes: list[str]


def result_of_run(run: RunRow, seed: Seed) -> RunResult:
    if run.cancelled:
        reason = with_last_failure(run, run.stop_reason or "") if run.tallies.get("unretried") else run.stop_reason
        return RunResult(RunState.CANCELLED, reason, [])
    shortfalls = list(_shortfalls(run))
    pages = sum(run.counts.get(outcome, 0) for outcome in (*PAGES, Outcome.UNJUDGED))
    refusals = sum(run.counts.get(outcome, 0) for outcome in REFUSALS)
    if _last_failure(run) in REFUSALS:
        refusals += run.tallies.get("unretried", 0)
    if not pages and shortfalls:
        state = RunState.BLOCKED if refusals else RunState.FAILED
    elif shortfalls:
        state = RunState.BLOCKED if refusals > pages and not run.counts.get(Outcome.PRODUCT) else RunState.PARTIAL
    else:
        state = RunState.COMPLETE
    findings = shortfalls + list(_warnings(run, seed) if pages or not shortfalls else ())
    if not findings and not run.counts.get(Outcome.PRODUCT):
        findings = [("no_products", "no page held a product")]
    causes = list(dict.fromkeys(cause for cause, _ in findings))
    return RunResult(state, "; ".join(words for _, words in findings) or None, causes)


def with_last_failure(run: RunRow, words: str) -> str:
    return f"{words}; the last failure was {run.examples[LAST_FAILURE]}" if LAST_FAILURE in run.examples else words


def _last_failure(run: RunRow) -> Outcome:
    return Outcome(run.examples.get(LAST_FAILURE, Outcome.UNKNOWN).partition(" ")[0])


def _shortfalls(run: RunRow) -> Iterator[Finding]:
    """Each may hide products, so the run is not complete."""
    if run.stop_reason and (run.recalls or run.counts.keys() & {Outcome.SKIPPED, Outcome.UNJUDGED}):
        yield "budget_spent" if "budget" in run.stop_reason else "errors", run.stop_reason
    if (unretried := run.tallies.get("unretried")) and LAST_FAILURE in run.examples:
        yield "retries_left", f"{unretried} URL{'s' * (unretried != 1)} still waited for a retry"
        yield _CAUSE_OF.get(_last_failure(run), "errors"), f"the last failure was {run.examples[LAST_FAILURE]}"
    if SEED_EXAMPLE in run.examples:
        cause = next((cause for outcome, cause in _CAUSE_OF_SEED.items() if f"seed_{outcome}" in run.tallies), "errors")
        yield cause, f"{_IN_WORDS.get(cause, '')}the seed gave no page: {run.examples[SEED_EXAMPLE]}"
        if sum(run.counts.values()) == 1:
            return
    for outcome, total in sorted(run.counts.items(), key=lambda item: (-item[1], item[0])):
        count = total - run.tallies.get(f"account_{outcome}", 0)
        is_of_an_account = outcome == Outcome.LOGIN_REQUIRED and not _hides_products(run, count)
        if outcome not in HARMLESS and outcome in run.examples and not is_of_an_account:
            cause = _CAUSE_OF.get(Outcome(outcome), "errors")
            yield cause, f"{_IN_WORDS.get(cause, '')}{count} {outcome}, such as {run.examples[outcome]}"
    if Outcome.HTTP_ERROR in run.examples and _has_many_http_errors(run):
        yield "http_errors", f"{run.counts[Outcome.HTTP_ERROR]} http_error, such as {run.examples[Outcome.HTTP_ERROR]}"
    if cut := run.dropped_links.get("over_limit"):
        yield "cut", f"{cut} links were cut from pages or sitemaps that had too many"
    yield from _cuts(run, Cut.VARIANTS, "had more variants than are read")


def _cuts(run: RunRow, cut: Cut, words: str) -> Iterator[Finding]:
    if pages := run.tallies.get(cut):
        yield "cut", f"{pages} pages {words} ({cut}), such as {run.examples[cut]}"


def _hides_products(run: RunRow, logins: int) -> bool:
    """A few among many products are likely account pages too, under names that we do not know."""
    return f"known_{Outcome.LOGIN_REQUIRED}" in run.tallies or PRODUCTS_PER_LOGIN * logins >= run.counts.get(
        Outcome.PRODUCT, 0
    )


def _has_many_http_errors(run: RunRow) -> bool:
    """A few are broken links. Many are a firewall's way to refuse, as with 406."""
    errors, products = run.counts.get(Outcome.HTTP_ERROR, 0), run.counts.get(Outcome.PRODUCT, 0)
    at_known_products = run.tallies.get(f"known_{Outcome.HTTP_ERROR}", 0)
    if PRODUCTS_PER_KNOWN_HTTP_ERROR * at_known_products > products:
        return True
    return PRODUCTS_PER_HTTP_ERROR * errors > products and errors > min(STRAY_HTTP_ERRORS, products)


def _warnings(run: RunRow, seed: Seed) -> Iterator[Finding]:
    products, tallies = run.counts.get(Outcome.PRODUCT, 0), run.tallies
    if (blank := tallies.get("needs_browser", 0)) * PRODUCTS_PER_BLANK_PAGE > products:
        advice = "they were rendered, or no render pattern matches them" if seed.render else "set render, or --render"
        yield "needs_browser", f"the shop needs a browser for {blank} pages that show nothing without scripts: {advice}"
    forbidden = run.counts.get(Outcome.ROBOTS_DENIED, 0) + run.dropped_links.get("robots_denied", 0)
    if forbidden and (not products or f"known_{Outcome.ROBOTS_DENIED}" in tallies):
        yield "robots_txt", f"robots.txt forbids {forbidden} links"
    excluded = sum(run.dropped_links.get(reason, 0) for reason in ("denied", "not_allowed"))
    if excluded and not products:
        yield "excluded", f"the seed's patterns exclude {excluded} links"
    if (gone := tallies.get("gone")) and (seed.watch or gone > GONE_SHARE * tallies["revisited"]):
        kind = "watched URLs" if seed.watch else "known products' pages"
        yield "products_gone", f"{gone} of {tallies['revisited']} {kind} gave no product"
    yield from _cuts(run, Cut.PAGE, "were read only in part")
    if Cut.ROBOTS in tallies:
        yield "cut", f"only the first {MAX_ROBOTS_BYTES // 2**10} KiB of robots.txt were read"
    if run.capped:
        largest = sorted(run.capped.items(), key=lambda item: (-item[1], item[0]))
        named = ", ".join(f"{name} ({count} left out)" for name, count in largest[:MAX_NAMED_SHAPES])
        yield "capped", f"capped for lack of new products: {named}{', …' * (len(largest) > MAX_NAMED_SHAPES)}"
    for field, misses in sorted(run.rule_misses.items()):
        if field != "regular_price":  # most products have none
            tried = misses + run.rule_matches.get(field, 0)
            yield "rule_missed", f"the rule for {field} found nothing on {misses} of {tried} product pages"
