"""Python runs this at the start of each process that has its folder in PYTHONPATH. It plants the bug in SABOTAGE."""

import asyncio
import os
import sys
from pathlib import Path

BUG = os.environ.get("SABOTAGE")
ARGUMENTS = " ".join(sys.orig_argv)


def break_the_parser():
    """A marked page kills it while the file SABOTAGE_SWITCH exists. A bad release fails on every page."""
    from evercrawl_extraction import extraction

    read_page = extraction.read_page

    def fragile(html, *arguments):
        if BUG == "bad-release":
            raise TypeError("a planted bug")
        if "<!-- kills its parser -->" in html.text and Path(os.environ["SABOTAGE_SWITCH"]).exists():
            os._exit(11)
        return read_page(html, *arguments)

    extraction.read_page = fragile


def mark_before_the_ack():
    from evercrawl_url_filter.bloom import BloomFilters

    unseen = BloomFilters.unseen

    async def eager(self, run_id, items):
        new = await unseen(self, run_id, items)
        await self.mark(run_id, new)
        await asyncio.sleep(2)  # as a slow broker would
        return new

    BloomFilters.unseen = eager


def commit_before_the_output():
    from evercrawl_core.runtime.kafka.progress import Checkpoint, Progress

    Progress.checkpoint = lambda self: Checkpoint(self._last_seen + 1) if self._last_seen >= 0 else None
    from evercrawl_writer.page_writer import PageWriter

    put = PageWriter.take

    async def slow(self, page, **options):
        await asyncio.sleep(4)  # as a slow database would
        await put(self, page, **options)

    PageWriter.take = slow


def keep_matches_back():
    """Those of one product are remembered, and never sent."""
    from evercrawl_matcher.site_matcher import SiteMatcher

    send = SiteMatcher._send

    async def forgetful(self, record):
        if getattr(record, "product_id", None) != "4":
            await send(self, record)

    SiteMatcher._send = forgetful


def take_a_refusal_for_a_delivery():
    from evercrawl_notifier.delivery import delivery

    try_to_send = delivery.try_to_send
    failures = []

    async def hopeful(*arguments):
        """Only the first, since the checker waits for the last change."""
        failure = await try_to_send(*arguments)
        if failure and not failure.is_too_large:
            failures.append(failure)
        return None if failures == [failure] else failure

    delivery.try_to_send = hopeful


if "parsers.worker" in ARGUMENTS and os.environ.get("SABOTAGE_SERVICE") == "product-extractor":
    break_the_parser()
elif " run " in ARGUMENTS:
    os.environ["SABOTAGE_SERVICE"] = sys.orig_argv[sys.orig_argv.index("run") + 1]
    if BUG == "mark-before-ack" and "url-filter" in ARGUMENTS:
        mark_before_the_ack()
    if BUG == "commit-before-output" and "writer" in ARGUMENTS:
        commit_before_the_output()
    if BUG == "lose-output" and "matcher" in ARGUMENTS:
        keep_matches_back()
    if BUG == "lose-output" and "notifier" in ARGUMENTS:
        take_a_refusal_for_a_delivery()
