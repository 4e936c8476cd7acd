"""Waits until a rendered page is quiet, or has had its time."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from evercrawl_fetcher.host import RENDERINGS
from evercrawl_fetcher.rendering.browser_pool import CALL_SECONDS
from evercrawl_fetcher.rendering.subrequests import Subrequests

if TYPE_CHECKING:
    from playwright.async_api import Frame, Page

QUIET_SECONDS = 0.3
BUSY_SECONDS = 8  # for a page that is never quiet, not counting the time for which it is held up
TOTAL_SECONDS = 35  # counting that too, but not the waits for its host's turns
MAX_SECONDS = 300
MAX_FRAMES = 10
WATCH_ACTIVITY = (Path(__file__).parent / "watch_activity.js").read_text()


async def until_quiet(page: "Page", traffic: Subrequests) -> None:
    """The page knows of its timers, and first of its calls. Only `traffic` knows of scripts that it loads later."""
    started = checked_at = active_at = time.monotonic()
    busy_seconds, last = 0.0, None
    while not traffic.failure:
        await asyncio.sleep(QUIET_SECONDS / 3)
        states = await asyncio.wait_for(asyncio.gather(*map(_state_of, page.frames[:MAX_FRAMES])), CALL_SECONDS)
        now, progress, is_held_up = time.monotonic(), (traffic.count, states), _is_held_up(page, traffic)
        if is_held_up or traffic.pending or progress != last or any(is_busy for is_busy, _ in states):
            active_at, last = now, progress
        if not is_held_up:
            busy_seconds += now - checked_at
        checked_at = now
        if (
            now - active_at >= QUIET_SECONDS
            or busy_seconds > BUSY_SECONDS
            or now - started > min(TOTAL_SECONDS + RENDERINGS * traffic.paced_seconds, MAX_SECONDS)
            or page.is_closed()
        ):
            return


def _is_held_up(page: "Page", traffic: Subrequests) -> bool:
    """By the shop, or by a busy machine, which takes seconds to start the process of a frame that has its document."""
    is_starting = any(not frame.url and frame in traffic.served_frames for frame in page.frames[:MAX_FRAMES])
    return is_starting or traffic.pending_at_the_shop > 0


async def _state_of(frame: "Frame") -> tuple[bool, int]:
    """Whether it is busy, and how often it has changed."""
    from playwright.async_api import Error

    if not frame.url:
        return False, 0  # a frame that has not begun to load would not answer
    with suppress(Error):  # it is navigating, or gone
        is_busy, changes, frames = await frame.evaluate("window.__evercrawl ?? [false, 0, 0]")
        return is_busy or sum(bool(child.url) for child in frame.child_frames) < frames, changes
    return True, 0
