"""Adds URLs to a run: its seed and known products, and the links and sitemaps that reports bring."""

from dataclasses import dataclass

from evercrawl_core.causes.reasons import BARREN
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.pages import STORED_COPY_SECONDS
from evercrawl_core.contracts.records.status import UrlOutcome
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.seeds.request_options import link_rules_of
from evercrawl_core.web.action_urls import is_action
from evercrawl_core.web.patterns import why_excluded
from evercrawl_core.web.urls import host_of, origin_of
from evercrawl_scheduler.discovery.barren_pages import is_left_out
from evercrawl_scheduler.discovery.kept_pages import carry_over
from evercrawl_scheduler.discovery.page_roles import is_skipped, is_wanted
from evercrawl_scheduler.discovery.shared_products import finder_of
from evercrawl_scheduler.discovery.traps import TrapDetector, is_promising
from evercrawl_scheduler.discovery.url_shapes import PAGE_NUMBER, ParsedUrl, has_grown, shape_of, top_folder_of
from evercrawl_scheduler.frontier.budgets import affordable_pages, pages_left
from evercrawl_scheduler.frontier.requests import follows
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeKind, ShapeRow, UrlRow, UrlState, add_counts

# A page promises products if it is the first to link into a shape that has some, or is untried. Any other page adds a
# step to its links' distance, a long one if it lists what its parent did. So an endless listing ends after five
# equal pages, and one that repeats other listings for fifty pages still gives all of its products.
MAX_DISTANCE, SAME_LIST_STEP, OTHER_LIST_STEP = 50, 10, 1
FAR_DISTANCE = 2  # from here on, links share one allowance
MAX_SITEMAP_NESTING = 4
MAX_SITEMAPS = 20_000
MAX_CAPPED_NAMES = 50
# A shape queues so many times its run's budget, and some URLs more: some cost no request, and a budget may be raised.
# The rest are only counted, so that a huge sitemap stays a small job.
QUEUED_BUDGETS, SPARE_URLS = 2, 5000
_OF_ITS_PAGE = (ShapeKind.PAGING, ShapeKind.FACET)


@dataclass(slots=True)
class _Link:
    url: str
    parsed: ParsedUrl
    old: UrlRow | None  # from this run or an earlier one
    kind: ShapeKind
    name: str


class Admission:
    def __init__(self, state: PartitionState, lifecycle: UrlLifecycle, traps: TrapDetector) -> None:
        self._state = state
        self._lifecycle = lifecycle
        self._traps = traps

    def admit(
        self, run: RunRow, url: str, priority: Priority, depth: int = 0, nesting: int = 0, finder: int | None = None
    ) -> None:
        """Queues a URL that no trap rule applies to. If the run has it already, it can only gain priority."""
        parsed = ParsedUrl.of(url, self._state.options_of(run).ignore_params)
        old = self._state.tables.url(run.seed_numbers[0], parsed.key)
        if old and old.is_product:
            priority = min(priority, Priority.KNOWN_PRODUCT)
        if old is None or old.run_id != run.run_id:
            row = self._new_row(run, url, parsed, old, priority, depth, finder)
            row.distance = nesting
            self._lifecycle.enqueue(run, row, self._traps.given(run, row.host, priority))
        elif old.state == UrlState.QUEUED and priority < old.priority:
            old.priority, old.distance, old.depth = priority, nesting, min(old.depth, depth)
            self._lifecycle.enqueue(run, old, self._traps.given(run, old.host, priority))

    def take_findings(self, run: RunRow, row: UrlRow, report: Report, links: list[str]) -> None:
        """Even a repeated report's links count: the Bloom filter may have hidden them from every other."""
        if not report.fingerprint:  # only a page has one
            self._take_listed(run, links, row.finder)
        elif links:
            self._take_links(run, row, report, links)
        self._take_sitemaps(run, row, report)

    def take_canonical(self, run: RunRow, row: UrlRow, url: str | None) -> None:
        """A shop may link a product only through its categories. Requests its canonical page, budget allowing."""
        seed = self._state.options_of(run)
        if url is None or row.verdict != Outcome.PRODUCT or row.priority == Priority.LISTED or not follows(row, seed):
            return
        is_spare = pages_left(run, self._state.seeds_of(run)) > run.total(UrlState.QUEUED)
        if is_spare and not is_action(url) and not why_excluded(link_rules_of(seed), url):
            old = self._state.row_of(self._state.first_seed(run), url)
            if not self._skips(run, old):
                self.admit(run, url, Priority.LISTED, row.depth + 1, finder=row.finder)

    def admit_unreached_listings(self, run: RunRow) -> None:
        """An unchanged page repeats only the links that it brought first. Another page may have lost one since."""
        tables, seed = self._state.tables, self._state.options_of(run)
        for old in tables.listings_outside(
            run.seed_numbers[0], run.run_id, self._state.clock.now - STORED_COPY_SECONDS
        ):
            is_respelt = bool(old.base) and tables.with_base(run.run_id, old.base) is not None
            if old.finder in (None, *run.seed_numbers) and is_wanted(old, seed) and not is_respelt:
                row = self._new_row(
                    run, old.url, ParsedUrl.of(old.url, seed.ignore_params), old, Priority.LINK, old.depth, old.finder
                )
                row.linked_at, row.distance, row.fingerprint = old.linked_at, old.distance, old.fingerprint
                self._lifecycle.enqueue(run, row, self._traps.given(run, row.host, Priority.LINK))

    def _take_listed(self, run: RunRow, urls: list[str], finder: int | None) -> None:
        longest = self._longest_queue(run)
        for url in urls:
            shape = self._traps.given(run, host_of(url), Priority.LISTED)
            if shape.queued >= longest:
                self._leave_out(shape)
                continue
            old = self._state.row_of(self._state.first_seed(run), url)
            if not self._skips(run, old) and not self._is_barren(run, old):
                self.admit(run, url, Priority.LISTED, depth=1, finder=finder)

    def _longest_queue(self, run: RunRow) -> float:
        return QUEUED_BUDGETS * affordable_pages(self._state.seeds_of(run)) + SPARE_URLS

    def _leave_out(self, shape: ShapeRow) -> None:
        shape.left_out += 1
        self._state.save(shape)

    def _skips(self, run: RunRow, old: UrlRow | None) -> UrlRow | None:
        """For a URL that only repeats a product, gives that product's own page."""
        if not old or old.run_id == run.run_id or not is_skipped(old):
            return None
        own = self._state.tables.url(old.seed_number, old.repeats)
        if not own or not own.is_product:
            return None
        self._note_unrequested(
            run, old, "repeat", Outcome.DUPLICATE, f"it only repeats {own.url}, and was not requested"
        )
        return own

    def _is_barren(self, run: RunRow, old: UrlRow | None) -> bool:
        if not old or old.run_id == run.run_id or not is_left_out(self._state, run, old):
            return False
        self._note_unrequested(run, old, BARREN, Outcome.SKIPPED, BARREN)
        return True

    def _note_unrequested(self, run: RunRow, old: UrlRow, reason: str, outcome: Outcome, detail: str) -> None:
        """Once in a run, though a sitemap, a page and an unchanged page may each bring it."""
        if old.linked_at < run.joined_at:
            old.linked_at = self._state.clock.now
            self._state.save(old)
            add_counts(run.dropped_links, {reason: 1})
            self._state.emit(Topic.STATUS, UrlOutcome(run.site, run.run_id, old.url, outcome, detail))

    def _take_sitemaps(self, run: RunRow, row: UrlRow, report: Report) -> None:
        is_seed_page = row.priority == Priority.SEED and report.outcome == Outcome.FETCHED
        options = self._state.options_of(run)
        if is_seed_page and (not options.sitemaps or options.max_depth == 0):
            return
        if is_seed_page and not report.sitemaps:
            guess = f"{origin_of(report.final_url or row.url)}/sitemap.xml"
            self.admit(run, guess, Priority.GUESSED_SITEMAP, finder=row.finder)
        for url in sorted(report.sitemaps, key=lambda url: "produ" not in url.lower()):
            if row.distance >= MAX_SITEMAP_NESTING or run.tallies.get("sitemaps", 0) >= MAX_SITEMAPS:
                add_counts(run.dropped_links, {"over_limit": 1})
            else:
                add_counts(run.tallies, {"sitemaps": 1})
                self.admit(run, url, Priority.SITEMAP, nesting=row.distance + 1, finder=row.finder)

    def _take_links(self, run: RunRow, row: UrlRow, report: Report, urls: list[str]) -> None:
        ignored = self._state.options_of(run).ignore_params
        page, own = ParsedUrl.of(report.final_url or row.url, ignored), self._state.shapes[run.run_id].get(row.shape)
        fresh, promises = [], row.has_yield or row.priority == Priority.SEED
        page_parts = page.parts
        for url in urls:
            parsed = ParsedUrl.of(url, ignored)
            old = self._state.tables.url(row.seed_number, parsed.key)
            if old and old.run_id == run.run_id:
                promises |= self._claim_as_parent(run, row, old)
                continue
            if repeated := self._skips(run, old):
                promises |= repeated.run_id == run.run_id and self._claim_as_parent(run, row, repeated)
                continue
            if self._is_barren(run, old):
                continue
            lookalike = self._state.tables.with_base(run.run_id, base) if (base := parsed.base) else None
            promises |= lookalike is not None and self._claim_as_parent(run, row, lookalike)
            kind, name = shape_of(parsed, page, is_respelt=lookalike is not None, is_next=url == report.next_page)
            if has_grown(parsed, page_parts):
                kind, name = ShapeKind.GROWN, f"{top_folder_of(name)} with repeated parts"
            fresh.append(_Link(url, parsed, old, kind, name))
        promises = promises or any(self._promises(run, link, page, own) for link in fresh)
        step = SAME_LIST_STEP if report.fingerprint == row.fingerprint else OTHER_LIST_STEP
        distance = 0 if promises else row.distance + step
        is_in_a_facet = own is not None and own.kind == ShapeKind.FACET and not promises
        longest = self._longest_queue(run)
        for link in fresh:
            if link.kind == ShapeKind.PAGING and is_in_a_facet:
                link.kind = ShapeKind.FACET
            elif link.kind == ShapeKind.NEAR and distance >= FAR_DISTANCE:
                # Filters can stack in the path too, so these share their top folder's allowance at any depth.
                link.kind, link.name = ShapeKind.FAR, top_folder_of(link.name)
            row.has_new_links |= link.kind not in _OF_ITS_PAGE or (is_in_a_facet and link.kind == ShapeKind.FACET)
            is_endless = distance > MAX_DISTANCE or (link.kind == ShapeKind.GROWN and row.is_product)
            if is_endless and not (link.old and link.old.is_product):
                note_capped(run, link.name, 1)
            else:
                self._admit_link(run, row, link, distance, report.fingerprint, longest)
        self._state.save(row)
        self._state.save(run)

    def _claim_as_parent(self, run: RunRow, page: UrlRow, known: UrlRow) -> bool:
        """The first page to link a product has yield, even if a sitemap or the last run knew that product."""
        if (
            known.parent
            or known.url_key == page.url_key
            or known.priority not in (Priority.KNOWN_PRODUCT, Priority.LISTED)
        ):
            return False
        known.parent = page.url_key
        self._state.save(known)
        if known.has_yield:
            page.finds += 1
            self._traps.credit(run, page)
        return known.has_yield or known.state != UrlState.DONE

    def _promises(self, run: RunRow, link: _Link, page: ParsedUrl, own: ShapeRow | None) -> bool:
        """A link that only varies or extends its page's URL must first have proved its shape."""
        shape = self._traps.find(run, host_of(link.url), link.kind, link.name)
        is_a_variation = link.kind in (*_OF_ITS_PAGE, ShapeKind.GROWN) or link.name.endswith(PAGE_NUMBER)
        is_like_its_page = is_a_variation or link.parsed.extends(page) or (own and own.name == link.name)
        if is_like_its_page and not (shape and shape.products):
            return False
        return is_promising(shape) or bool(link.old and link.old.is_product)

    def _admit_link(
        self, run: RunRow, page: UrlRow, link: _Link, distance: int, fingerprint: str, longest: float
    ) -> None:
        current = self._state.tables.url(page.seed_number, link.parsed.key)
        if current and current.run_id == run.run_id:
            return  # another spelling in the same report
        priority = Priority.KNOWN_PRODUCT if link.old and link.old.is_product else Priority.LINK
        if priority == Priority.KNOWN_PRODUCT:
            shape = self._traps.given(run, host_of(link.url), priority)
        else:
            shape = self._traps.shape(run, host_of(link.url), link.kind, link.name)
            if shape.queued >= longest:
                self._leave_out(shape)
                return
        row = self._new_row(run, link.url, link.parsed, link.old, priority, page.depth + 1, page.finder)
        row.parent, row.distance, row.fingerprint = page.url_key, distance, fingerprint
        self._lifecycle.enqueue(run, row, shape)

    def _new_row(
        self,
        run: RunRow,
        url: str,
        parsed: ParsedUrl,
        old: UrlRow | None,
        priority: Priority,
        depth: int,
        finder: int | None,
    ) -> UrlRow:
        run.admitted += 1
        row = UrlRow(
            run.seed_numbers[0], parsed.key, url, host_of(url), run.run_id, UrlState.DONE, priority, run.admitted
        )
        row.is_product = priority == Priority.KNOWN_PRODUCT or bool(old and old.is_product)
        row.base = parsed.base
        if finder is not None:
            row.finder = finder_of(run, old, finder)
        if old:
            carry_over(old, row)
            add_counts(run.tallies, {"recalled": 1} if old.is_product else {})
        row.linked_at = self._state.clock.now
        row.depth = depth if self._state.options_of(run).max_depth is not None else 0
        return row


def note_capped(run: RunRow, name: str, count: int) -> None:
    add_counts(run.capped, {name if name in run.capped or len(run.capped) < MAX_CAPPED_NAMES else "others": count})
