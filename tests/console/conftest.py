"""The console, in a real Chromium. One browser and two servers serve most of the tests."""

from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from console.browsing import SECONDS, Profile, go, sign_in
from console.filled import READ_TOKEN, TOKEN, Filled
from support.modes import OneMachine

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
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server", "--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def tabs(browser):
    """Two that stay open, since loading the console takes longer than most tests."""
    with closing(Profile(browser)) as profile:
        yield profile, profile.context.new_page(), profile.context.new_page()


@pytest.fixture
def shared_tabs(tabs, new_shop):
    profile, *pages = tabs
    yield pages
    profile.tidy(keep=pages)


@pytest.fixture
def page(shared_tabs):
    return shared_tabs[0]


@pytest.fixture
def stranger(browser, new_shop):
    """A page of another browser, which has no token."""
    with closing(Profile(browser)) as profile:
        yield profile.context.new_page()
        profile.tidy()


@pytest.fixture(scope="package")
def filled(tmp_path_factory):
    """A served store that no test changes."""
    machine = OneMachine(tmp_path_factory.mktemp("filled"))
    with machine.serving(EVERCRAWL_API_TOKEN=TOKEN, EVERCRAWL_API_READ_TOKEN=READ_TOKEN) as api, ExitStack() as stack:
        yield Filled(api, stack)


@pytest.fixture
def visit(filled, shared_tabs):
    """Opens a route of the filled store, signed in."""
    page = shared_tabs[1]
    if not page.url.startswith(filled.api.url):
        sign_in(go(page, filled.api, "nowhere"), TOKEN)
    return lambda route: go(page, filled.api, route)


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
