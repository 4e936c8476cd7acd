"""An ended run's final state, and the reasons why it may have missed products."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evercrawl_core.causes.advice import ALREADY_RENDERED, FOR_A_CAUSE, advice_on
from evercrawl_core.causes.reasons import reason_of
from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.outcomes import HARMLESS, PAGES, REFUSALS, Outcome
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState
from evercrawl_core.web.robots import MAX_ROBOTS_BYTES
from evercrawl_scheduler.frontier.url_lifecycle import LAST_FAILURE, SEED_EXAMPLE
from evercrawl_scheduler.state.rows import RunRow, UrlState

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


class Finding(NamedTuple):
    cause: str
    words: str
    advice: str | None = None  # where there is better than that for its cause


class _Failure(NamedTuple):
    url: str
    outcome: str
    detail: str | None


@dataclass(frozen=True)
class RunResult:
    state: RunState
    reason: str | None
    causes: list[str]
    advice: str | None = None


def result_so_far(run: RunRow, waits_for: str | None) -> RunResult:
    """That of an open run."""
    if waits_for and run.total(UrlState.RETRYING) and (failure := _last_failure(run)):
        return RunResult(RunState.RUNNING, f"{waits_for}; {_as_the_last(failure)}", [], advice_on(*failure))
    return RunResult(RunState.RUNNING, waits_for, [])


def result_of_run(run: RunRow, seed: Seed) -> RunResult:
    failure = _last_failure(run) if run.tallies.get("unretried") else None
    if run.cancelled:
        reason = f"{run.stop_reason}; {_as_the_last(failure)}" if failure else run.stop_reason
        return RunResult(RunState.CANCELLED, reason, [])
    shortfalls = list(_shortfalls(run))
    pages = sum(run.counts.get(outcome, 0) for outcome in (*PAGES, Outcome.UNJUDGED))
    refusals = sum(run.counts.get(outcome, 0) for outcome in REFUSALS)
    if failure and failure.outcome in REFUSALS:
        refusals += run.tallies["unretried"]
    if not pages and shortfalls:
        state = RunState.BLOCKED if refusals else RunState.FAILED
    elif shortfalls:
        state = RunState.BLOCKED if refusals > pages and not run.counts.get(Outcome.PRODUCT) else RunState.PARTIAL
    else:
        state = RunState.COMPLETE
    findings = shortfalls + list(_warnings(run, seed) if pages or not shortfalls else ())
    if not findings and not run.counts.get(Outcome.PRODUCT):
        findings = [Finding("no_products", "no page held a product")]
    if run.feed and run.feed.fault and (pages or Outcome.FEED in run.counts):
        findings.append(Finding("feed_unused", f"it read pages, since the feed {run.feed.url} {run.feed.fault}"))
    causes = list(dict.fromkeys(one.cause for one in findings))
    return RunResult(state, "; ".join(one.words for one in findings) or None, causes, _advice(findings))


def _advice(findings: list[Finding]) -> str | None:
    """A failure comes first: it may be why the budget ran out, or why no product was found."""
    causes = {one.cause for one in findings}
    general = (advice for cause, advice in FOR_A_CAUSE.items() if cause in causes)
    return next((one.advice for one in findings if one.advice), None) or next(general, None)


def _last_failure(run: RunRow) -> _Failure | None:
    outcome, _, example = run.examples.get(LAST_FAILURE, "").partition(" at ")
    return _failure_in(example, outcome) if outcome else None


def _failure_in(example: str, outcome: str) -> _Failure:
    """An example is a URL, and perhaps a detail in brackets."""
    url, _, detail = example.partition(" (")
    return _Failure(url, outcome, detail[:-1] or None)


def _as_the_last(failure: _Failure) -> str:
    return f"the last try of {failure.url} failed: {reason_of(*failure)}"


def _shortfalls(run: RunRow) -> Iterator[Finding]:
    """Each may hide products, so the run is not complete."""
    if run.stop_reason and (run.recalls or run.counts.keys() & {Outcome.SKIPPED, Outcome.UNJUDGED}):
        is_spent = "budget" in run.stop_reason.split()  # a host's name may hold the word
        yield Finding("budget_spent" if is_spent else "errors", run.stop_reason)
    if (unretried := run.tallies.get("unretried")) and (last := _last_failure(run)):
        yield Finding("retries_left", f"{unretried} URL{'s' * (unretried != 1)} still waited for a retry")
        yield Finding(_CAUSE_OF.get(Outcome(last.outcome), "errors"), _as_the_last(last), advice_on(*last))
    if SEED_EXAMPLE in run.examples:
        is_all = sum(run.counts.values()) == 1
        yield _failed_seed(run, is_all=is_all)
        if is_all:
            return
    for outcome, total in sorted(run.counts.items(), key=lambda item: (-item[1], item[0])):
        count = total - run.tallies.get(f"account_{outcome}", 0)
        is_of_an_account = outcome == Outcome.LOGIN_REQUIRED and not _hides_products(run, count)
        if outcome not in HARMLESS and outcome in run.examples and not is_of_an_account:
            yield _failed_urls(run, _CAUSE_OF.get(Outcome(outcome), "errors"), outcome, count)
    if Outcome.HTTP_ERROR in run.examples and _has_many_http_errors(run):
        yield _failed_urls(run, "http_errors", Outcome.HTTP_ERROR, run.counts[Outcome.HTTP_ERROR])
    if cut := run.dropped_links.get("over_limit"):
        yield Finding("cut", f"{cut} links were cut from pages or sitemaps that had too many")
    yield from _cuts(run, Cut.VARIANTS, "had more variants than are read")


def _failed_seed(run: RunRow, *, is_all: bool) -> Finding:
    url, _, both = _failure_in(run.examples[SEED_EXAMPLE], "")
    outcome, _, detail = (both or "").partition(": ")
    cause = next((cause for one, cause in _CAUSE_OF_SEED.items() if f"seed_{one}" in run.tallies), "errors")
    opening = "the shop has moved: " if cause == "moved" else "" if is_all else "the start page failed: "
    return Finding(cause, opening + reason_of(url, outcome, detail), advice_on(url, outcome, detail))


def _failed_urls(run: RunRow, cause: str, outcome: str, count: int) -> Finding:
    failure = _failure_in(run.examples[outcome], outcome)
    which = f"{failure.url} failed" if count == 1 else f"{count} URLs failed, such as {failure.url}"
    return Finding(cause, f"{which}: {reason_of(*failure)}", advice_on(*failure))


def _cuts(run: RunRow, cut: Cut, words: str) -> Iterator[Finding]:
    if pages := run.tallies.get(cut):
        yield Finding("cut", f"{pages} pages {words} ({cut}), such as {run.examples[cut]}")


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
        words = f"the shop needs a browser for {blank} pages that show nothing without scripts"
        yield Finding("needs_browser", words, ALREADY_RENDERED if seed.render else None)
    forbidden = run.counts.get(Outcome.ROBOTS_DENIED, 0) + run.dropped_links.get("robots_denied", 0)
    if forbidden and (not products or f"known_{Outcome.ROBOTS_DENIED}" in tallies):
        yield Finding("robots_txt", f"robots.txt forbids {forbidden} links")
    excluded = sum(run.dropped_links.get(reason, 0) for reason in ("denied", "not_allowed"))
    if excluded and not products:
        yield Finding("excluded", f"the seed's patterns exclude {excluded} links")
    if (gone := tallies.get("gone")) and (seed.watch or gone > GONE_SHARE * tallies["revisited"]):
        kind = "watched URLs" if seed.watch else "known products' pages"
        yield Finding("products_gone", f"{gone} of {tallies['revisited']} {kind} gave no product")
    yield from _cuts(run, Cut.PAGE, "were read only in part")
    if Cut.ROBOTS in tallies:
        yield Finding("cut", f"only the first {MAX_ROBOTS_BYTES // 2**10} KiB of robots.txt were read")
    if run.capped:
        largest = sorted(run.capped.items(), key=lambda item: (-item[1], item[0]))
        named = ", ".join(f"{name} ({count} left out)" for name, count in largest[:MAX_NAMED_SHAPES])
        yield Finding("capped", f"capped for lack of new products: {named}{', …' * (len(largest) > MAX_NAMED_SHAPES)}")
    for field, misses in sorted(run.rule_misses.items()):
        if field != "regular_price":  # most products have none
            tried = misses + run.rule_matches.get(field, 0)
            yield Finding("rule_missed", f"the rule for {field} found nothing on {misses} of {tried} product pages")
