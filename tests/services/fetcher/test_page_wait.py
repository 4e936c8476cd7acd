"""A real Chromium, with counters for the page's traffic."""

import asyncio
import time
from contextlib import aclosing

import pytest

from evercrawl_core.runtime.settings import Settings
from evercrawl_fetcher.rendering import page_wait
from evercrawl_fetcher.rendering.browser_pool import BrowserPool

pytestmark = pytest.mark.slow
NEVER_QUIET = "<script>setInterval(() => document.documentElement.append('.'), 10)</script>"


class Traffic:
    failure, count, pending, paced_seconds, served_frames = None, 0, 0, 0, ()

    def __init__(self, seconds):
        self.asked_at, self._seconds, self._is_owed = time.monotonic(), seconds, seconds > 0

    @property
    def pending_at_the_shop(self):
        """The answer comes just after a look, so that a slow machine does not shorten the time held up."""
        was_owed, self._is_owed = self._is_owed, time.monotonic() - self.asked_at < self._seconds
        return int(was_owed)


@pytest.mark.parametrize(
    ("held_up", "total", "at_least"),
    [(0, 600, 1), (1.5, 600, 2.4), (600, 1.5, 1.5)],
    ids=["never quiet", "its time stands still while the shop owes an answer", "the shop never answers"],
)
def test_how_long_a_busy_page_is_given(chromium, monkeypatch, held_up, total, at_least):
    monkeypatch.setattr(page_wait, "BUSY_SECONDS", 1)
    monkeypatch.setattr(page_wait, "TOTAL_SECONDS", total)

    async def seconds_waited():
        async with aclosing(BrowserPool(Settings(chromium=chromium))) as pool, pool.context("agent", None) as context:
            await context.add_init_script(page_wait.WATCH_ACTIVITY)
            page = await context.new_page()
            await page.goto(f"data:text/html,{NEVER_QUIET}")
            traffic = Traffic(held_up)
            await page_wait.until_quiet(page, traffic)
            return time.monotonic() - traffic.asked_at

    assert at_least <= asyncio.run(seconds_waited()) < 30
