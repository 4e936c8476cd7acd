"""A bounded number of pages in one Chromium, which is replaced when it is old, dead or hung."""

import asyncio
import os
import re
import shutil
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.parsers.memory_limit import OVER_THE_LIMIT
from evercrawl_core.runtime.settings import Settings
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.rendering.memory_watch import MemoryWatch

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Playwright

PAGES_PER_BROWSER = 200  # its memory grows
START_SECONDS = 60
CALL_SECONDS = 10
HOW_TO_GET_ONE = (
    "Install one with `apt install chromium-headless-shell` or `playwright install chromium`, "
    "or name one in EVERCRAWL_CHROMIUM."
)
# The whole browser also draws its own window for each page, which doubles the CPU.
ON_THE_PATH = ("chromium-headless-shell", "chromium", "chromium-browser")
_OF_THE_SANDBOX = re.compile(r"sandboxing failed|\[err\].*(sandbox|zygote|namespace)", re.IGNORECASE)
_ARGUMENTS = [
    # Whatever passes the interception, such as a WebSocket, finds no host and no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
]


class _Chromium:
    def __init__(self, playwright: "Playwright", browser: "Browser", pid: int, memory: MemoryWatch) -> None:
        self.browser = browser
        self.memory = memory
        self.served = self.open = 0
        self._playwright = playwright
        self._pid = pid
        self._watching = asyncio.create_task(memory.keep(lambda: self.open > 0))

    @classmethod
    async def start(cls, executable: str | None, *, sandbox: bool) -> "_Chromium":
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise FatalError(
                f"Rendering needs the extra [render] of evercrawl, and a Chromium. {HOW_TO_GET_ONE}"
            ) from None
        path = executable or next(filter(shutil.which, ON_THE_PATH), None)
        playwright = await async_playwright().start()
        try:
            browser = await playwright.chromium.launch(
                executable_path=path and (shutil.which(path) or path),
                chromium_sandbox=sandbox,
                args=_ARGUMENTS,
                timeout=START_SECONDS * 1000,
                handle_sigint=False,
                handle_sigterm=False,
            )
            session = await browser.new_browser_cdp_session()
            info = await session.send("SystemInfo.getProcessInfo")
        except BaseException as error:
            await playwright.stop()
            if isinstance(error, Error):
                raise FatalError(_why_not_started(error.message, sandbox=sandbox)) from None
            raise
        pid = next(one["id"] for one in info["processInfo"] if one["type"] == "browser")
        return cls(playwright, browser, pid, MemoryWatch(session))

    async def stop(self) -> None:
        self._watching.cancel()
        if self.browser.is_connected():
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)  # a hung one would not close
        for close in (self.browser.close, self._playwright.stop):
            with suppress(Exception):
                await asyncio.wait_for(close(), CALL_SECONDS)


def _why_not_started(message: str, *, sandbox: bool) -> str:
    if sandbox and _OF_THE_SANDBOX.search(message):
        return (
            "Chromium's sandbox cannot start here: it needs a user other than root, and user namespaces. "
            "Where a container confines the browser instead, set EVERCRAWL_BROWSER_SANDBOX=off."
        )
    return f"Chromium did not start: {message.splitlines()[0].removeprefix('BrowserType.launch: ')}. {HOW_TO_GET_ONE}"


class BrowserPool:
    def __init__(self, settings: Settings, *, is_optional: bool = False) -> None:
        """A first start that fails is fatal, unless the browser `is_optional`: then only its pages fail."""
        self._executable = settings.chromium
        self._sandbox = settings.browser_sandbox
        self._slots = asyncio.Semaphore(settings.browser_pages)
        self._starting = asyncio.Lock()
        self._current: _Chromium | None = None
        self._may_fail = is_optional

    async def warm_up(self) -> None:
        await self._chromium()

    @asynccontextmanager
    async def context(self, agent: str, language: str | None) -> AsyncIterator["BrowserContext"]:
        """With no cookies or storage of any other page. Whatever goes wrong in the browser costs a retry."""
        async with self._slots:
            chromium = await self._chromium()
            from playwright.async_api import Error

            chromium.served += 1
            chromium.open += 1
            context, kills = None, chromium.memory.kills
            try:
                opening = chromium.browser.new_context(
                    user_agent=agent, locale=language, service_workers="block", accept_downloads=False, bypass_csp=True
                )
                context = await asyncio.wait_for(opening, CALL_SECONDS)
                yield context
            except TimeoutError:
                raise FetchError(Outcome.BROWSER_ERROR, "the page or the browser hangs") from None
            except Error as error:
                if chromium.memory.kills > kills and "crashed" in error.message:
                    raise FetchError(Outcome.TOO_LARGE, OVER_THE_LIMIT) from None
                raise FetchError(Outcome.BROWSER_ERROR, error.message.splitlines()[0]) from None
            finally:
                await self._give_back(chromium, context)

    async def aclose(self) -> None:
        if chromium := self._current:
            self._current = None
            await chromium.stop()

    async def _chromium(self) -> _Chromium:
        async with self._starting:
            old = self._current
            if old and (old.served >= PAGES_PER_BROWSER or not old.browser.is_connected()):
                self._current = None
                if not old.open:
                    await old.stop()
            if self._current is None:
                try:
                    self._current = await _Chromium.start(self._executable, sandbox=self._sandbox)
                except FatalError as error:
                    if not self._may_fail:
                        raise
                    raise FetchError(Outcome.BROWSER_ERROR, str(error)) from None
                self._may_fail = True
                metrics.BROWSER_STARTS.inc()
            return self._current

    async def _give_back(self, chromium: _Chromium, context: "BrowserContext | None") -> None:
        is_well = False
        try:
            with suppress(Exception):
                if context:
                    await asyncio.wait_for(context.close(), CALL_SECONDS / 2)
                    is_well = True
        finally:
            chromium.open -= 1
        if not is_well and chromium is self._current:
            self._current = None
        if chromium is not self._current and not chromium.open:
            await chromium.stop()
