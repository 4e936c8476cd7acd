"""Loads a fetched page in the browser, waits until it is quiet, and takes it back as HTML."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from evercrawl_core.contracts.cuts import CUT_MARK
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import MAX_BODY_BYTES, unpack
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.web.urls import is_web_url, origin_of, site_of
from evercrawl_fetcher.body import pack_whole
from evercrawl_fetcher.host import Hosts
from evercrawl_fetcher.rendering.browser_pool import CALL_SECONDS, BrowserPool
from evercrawl_fetcher.rendering.page_wait import MAX_FRAMES, WATCH_ACTIVITY, until_quiet
from evercrawl_fetcher.rendering.subrequests import Reply, Subrequests
from evercrawl_fetcher.robots_cache import RobotsCache
from evercrawl_fetcher.sessions import Session

if TYPE_CHECKING:
    from playwright.async_api import Frame

MAX_FRAME_DEPTH = 3
_SERIALISE = (Path(__file__).parent / "serialise.js").read_text()


class Renderer:
    def __init__(self, browsers: BrowserPool, hosts: Hosts, robots: RobotsCache, agent: str) -> None:
        self._browsers = browsers
        self._hosts = hosts
        self._robots = robots
        self._agent = agent

    async def render(self, request: Request, plain: Response, session: Session) -> Response:
        if plain.report.outcome != Outcome.FETCHED or "html" not in (plain.content_type.lower() or "html"):
            return plain
        reply = Reply(plain.url, 200, {"content-type": plain.content_type or "text/html"}, unpack(plain.body))
        traffic = Subrequests(request, reply, session, self._hosts, self._robots)
        language = request.access.language and request.access.language.replace(";", ",").partition(",")[0]
        async with self._browsers.context(self._agent, language) as context:
            async with asyncio.timeout(2 * CALL_SECONDS):
                cookies = session.cookies_for(plain.url).items()
                await context.add_cookies(
                    [{"name": name, "value": value, "url": origin_of(plain.url)} for name, value in cookies]
                )
                await context.add_init_script(WATCH_ACTIVITY)
                await context.route("**", traffic.answer)
                page = await context.new_page()
                await page.goto(plain.url, wait_until="commit")
            await until_quiet(page, traffic)
            if traffic.failure:
                raise traffic.failure
            is_half_parsed = await asyncio.wait_for(page.evaluate("document.readyState == 'loading'"), CALL_SECONDS)
            html = await asyncio.wait_for(_html_of(page.main_frame, 0), CALL_SECONDS)
            lacks_frames = any(site_of(frame.url) == request.site for frame in _left_out(page.main_frame, 0))
            if is_half_parsed or lacks_frames or traffic.is_cut:
                html += f'<meta name="{CUT_MARK}" content="rendering">'
        report = replace(plain.report, final_url=traffic.url if traffic.url != request.url else None)
        body = await asyncio.to_thread(pack_whole, html.encode(errors="replace"), MAX_BODY_BYTES)
        return replace(
            plain,
            report=report,
            url=traffic.url,
            content_type="text/html; charset=utf-8",
            body=body,
        )


async def _html_of(frame: "Frame", depth: int) -> str:
    from playwright.async_api import Error

    elements, contents = [], []
    for child in frame.child_frames[: _room_for_frames(depth)]:
        if child.url.startswith(("http", "about:")):
            with suppress(Error):
                content, element = await _html_of(child, depth + 1), await child.frame_element()
                elements.append(element)
                contents.append(content)
    return str(await frame.evaluate(_SERIALISE, [elements, contents, depth == 0, MAX_BODY_BYTES + 1]))


def _left_out(frame: "Frame", depth: int) -> Iterator["Frame"]:
    room = _room_for_frames(depth)
    yield from (child for child in frame.child_frames[room:] if is_web_url(child.url))
    for child in frame.child_frames[:room]:
        yield from _left_out(child, depth + 1)


def _room_for_frames(depth: int) -> int:
    return MAX_FRAMES if depth < MAX_FRAME_DEPTH else 0
