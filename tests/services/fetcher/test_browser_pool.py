import asyncio
from contextlib import aclosing

import pytest

from evercrawl_core.runtime.settings import Settings
from evercrawl_fetcher.rendering import browser_pool


@pytest.mark.slow
def test_pages_are_bounded_and_the_browser_is_replaced_when_it_is_old(chromium, monkeypatch):
    monkeypatch.setattr(browser_pool, "PAGES_PER_BROWSER", 4)
    browsers, open_at_once = [], []

    async def use(pool, open_now):
        async with pool.context("agent", None) as context:
            open_now.add(context)
            browsers.append(context.browser)
            await asyncio.sleep(0.3)
            open_at_once.append(len(open_now))
            open_now.remove(context)

    async def main():
        async with aclosing(browser_pool.BrowserPool(Settings(chromium=chromium, browser_pages=2))) as pool:
            open_now = set()
            await asyncio.gather(*(use(pool, open_now) for _ in range(8)))
            return [browser.is_connected() for browser in dict.fromkeys(browsers)]

    assert asyncio.run(main()) == [False, True]
    assert max(open_at_once) == 2
