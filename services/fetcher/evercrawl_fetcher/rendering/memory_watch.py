"""Ends a process of Chromium that a page has bloated. Chromium reserves too much for a limit of the kernel's to fit."""

import asyncio
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from evercrawl_core.runtime.parsers.memory_limit import FULL_BYTES

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

LOOK_SECONDS, LOOKS_PER_LISTING = 0.02, 10


class MemoryWatch:
    def __init__(self, session: "CDPSession") -> None:
        self.kills = 0
        self._session = session

    async def keep(self, has_pages: Callable[[], bool]) -> None:
        """Until it is cancelled, or the browser is gone."""
        from playwright.async_api import Error

        with suppress(Error):
            while True:
                while not has_pages():
                    await asyncio.sleep(LOOK_SECONDS * LOOKS_PER_LISTING)
                processes = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
                for _ in range(LOOKS_PER_LISTING):
                    for process in processes:
                        if process["type"] == "renderer":
                            self._end_if_bloated(process["id"])
                    await asyncio.sleep(LOOK_SECONDS)

    def _end_if_bloated(self, pid: int) -> None:
        with suppress(OSError):  # it has ended meanwhile
            if int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() > FULL_BYTES:
                os.kill(pid, signal.SIGKILL)
                self.kills += 1
