"""The console, in a real Chromium. One browser and two servers serve most of the tests."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from console.browsing import PAINTED_TEXTS, WIDE
from console.filled import READ_TOKEN, TOKEN, Filled
from support.modes import OneMachine

SECONDS = 60
expect.set_options(timeout=SECONDS * 1000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Those that need no cluster go to one worker, which then fills its store once."""
    for item in items:
        if item.path.parent == Path(__file__).parent and not item.get_closest_marker("servers"):
            item.add_marker(pytest.mark.xdist_group("console"))


@pytest.fixture(scope="package")
def browser(chromium):
    """Not for the session: while Playwright runs, no other test could start an event loop."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser, new_shop):
    """Each has a browser's storage of its own. It fails on a script's error, and on a request that leaves loopback."""
    troubles = []

    def open_page(token=None, origin=None):
        storage = {
            "origins": [{"origin": origin, "localStorage": [{"name": "token", "value": token}]}] if token else []
        }
        context = browser.new_context(locale="en-GB", timezone_id="Europe/Madrid", viewport=WIDE, storage_state=storage)
        contexts.callback(context.close)
        context.set_default_timeout(SECONDS * 1000)
        context.add_init_script(PAINTED_TEXTS)
        context.on("weberror", lambda error: troubles.append(error.error.stack))
        context.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        context.on("request", lambda request: "http://127." in request.url[:16] or troubles.append(request.url))
        return context.new_page()

    with ExitStack() as contexts:
        yield open_page
    assert troubles == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="package")
def filled(tmp_path_factory):
    """A served store that no test changes."""
    machine = OneMachine(tmp_path_factory.mktemp("filled"))
    with machine.serving(EVERCRAWL_API_TOKEN=TOKEN, EVERCRAWL_API_READ_TOKEN=READ_TOKEN) as api, ExitStack() as stack:
        yield Filled(api, stack)


@pytest.fixture
def visit(filled, new_page):
    """Opens a route of the filled store in a new, signed-in browser."""

    def open_route(route, token=TOKEN):
        page = new_page(token, filled.api.url[:-1])
        page.goto(f"{filled.api.url}#/{route}")
        return page

    return open_route


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """The API of a store that tests share, each with shops of its own."""
    with OneMachine(tmp_path_factory.mktemp("served")).serving() as api:
        yield api


@pytest.fixture(params=["machine", pytest.param("cluster", marks=pytest.mark.servers)])
def api(request):
    """The same, and then a cluster's."""
    if request.param == "machine":
        yield request.getfixturevalue("served")
    else:
        with request.getfixturevalue("cluster").serving() as api:
            yield api
