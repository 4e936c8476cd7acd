import gc
import gzip
import itertools
import os
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support", "docs.queries")

from evercrawl.local_cluster.downloads import fetch_programs  # noqa: E402
from support.command import json_lines  # noqa: E402
from support.modes import Cluster, OneMachine  # noqa: E402
from support.recycling_cluster import RecyclingCluster  # noqa: E402
from support.releases import FORMAT_1, format_1  # noqa: E402
from support.shared_servers import SharedServers  # noqa: E402
from support.shop import Shop  # noqa: E402
from support.tools import fetch_chromium  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("EVERCRAWL_TEST_DATA") or Path(__file__).parents[2] / "shared")
# A developer's own cluster must never be a test's target.
for name in [name for name in os.environ if name.startswith("EVERCRAWL_")]:
    del os.environ[name]
_KEY_FOLDER = TemporaryDirectory()
os.environ["EVERCRAWL_KEY_FILE"] = f"{_KEY_FOLDER.name}/secrets.key"
os.environ["EVERCRAWL_BROWSER_SANDBOX"] = "off"  # the tests may run as root; those of the sandbox turn it on
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # hundreds of commands would each compile the source anew
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a second spins for a while in each process that imports NumPy


_SHARED_SERVERS, _CLUSTER = pytest.StashKey(), pytest.StashKey()
SHARED_CLUSTERS = 3  # with -n, each belongs to one worker; the others run the tests that have a cluster of their own


def pytest_addoption(parser):
    parser.addoption("--share-servers", action="store_true", help="with -n: all workers use one stack of servers")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    config = node.config
    if config.getoption("share_servers"):
        if _SHARED_SERVERS not in config.stash:
            config.add_cleanup((stack := ExitStack()).close)
            folder = Path(stack.enter_context(TemporaryDirectory()))
            config.stash[_SHARED_SERVERS] = stack.enter_context(SharedServers(fetch_programs(print), folder))
        node.workerinput["servers"] = config.stash[_SHARED_SERVERS].variables


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected stays to the end, so the garbage collector need never walk it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what each test needs, and orders and groups the tests so that one stack of servers runs at a time."""
    clusters = itertools.cycle(range(SHARED_CLUSTERS))
    for item in items:
        needs = _needs(item)
        if {"servers", "own_stack"} & needs:
            item.add_marker(pytest.mark.servers)
        if {"own_stack", "alone"} & needs:
            item.add_marker(pytest.mark.alone)
            item.add_marker(pytest.mark.xdist_group("alone"))
        elif "cluster" in needs:
            item.add_marker(pytest.mark.xdist_group(f"cluster-{next(clusters)}"))
        if not {"new_shop", "servers", "own_stack", "slow"} & needs:
            item.add_marker(pytest.mark.quick)
    items.sort(key=_place)


def pytest_runtest_teardown(item, nextitem):
    """Even an idle cluster takes CPU from the tests that follow."""
    if _CLUSTER in item.config.stash and not (nextitem and "cluster" in _needs(nextitem)):
        item.config.stash[_CLUSTER].close()
        del item.config.stash[_CLUSTER]


def _needs(item):
    """Its fixtures, with those that a parameter names, and its marks."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    named = {one for one in parameters if one in ("cluster", "own_cluster")}
    return {*item.fixturenames, *named, *(mark.name for mark in item.iter_markers())}


def _place(item):
    """The longest first, so that none is left to the end. A stack of a test's own ends the shared one."""
    needs = _needs(item)
    return "own_stack" in needs, "cluster" not in needs, "slow" not in needs, "new_shop" not in needs


@pytest.fixture(scope="session")
def shared_stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def programs():
    return fetch_programs(print)


@pytest.fixture(scope="session")
def servers(programs, shared_stack, tmp_path_factory, pytestconfig):
    servers = SharedServers(programs, tmp_path_factory.mktemp("servers"))
    servers.variables = getattr(pytestconfig, "workerinput", {}).get("servers")
    return servers if servers.variables else shared_stack.enter_context(servers)


@pytest.fixture
def own_stack(shared_stack):
    """For a test that starts servers of its own."""
    shared_stack.close()


@pytest.fixture
def cluster(servers, tmp_path_factory, pytestconfig):
    """One replica of each service. Tests in a row share it, each with shops of its own, and leave it whole."""
    if _CLUSTER not in pytestconfig.stash:
        pytestconfig.stash[_CLUSTER] = Cluster(servers, tmp_path_factory.mktemp("cluster"), is_warm=True)
        pytestconfig.stash[_CLUSTER].start_all(partitions=2)
    return pytestconfig.stash[_CLUSTER]


@pytest.fixture
def own_cluster(servers, tmp_path):
    """With no topics and no services yet."""
    with closing(RecyclingCluster(servers, tmp_path)) as cluster:
        yield cluster


@pytest.fixture
def machine(tmp_path):
    return OneMachine(tmp_path)


@pytest.fixture(params=["machine", pytest.param("cluster", marks=pytest.mark.servers)])
def mode(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["machine", pytest.param("own_cluster", marks=pytest.mark.servers)])
def own_mode(request):
    """For a test that touches the whole store."""
    mode = request.getfixturevalue(request.param)
    return mode.start_all(partitions=1) if request.param == "own_cluster" else mode


@pytest.fixture
def new_shop():
    shops = []

    def open_shop(*arguments, **options):
        shops.append(Shop(*arguments, **options))
        return shops[-1]

    yield open_shop
    for shop in shops:
        shop.close()


@pytest.fixture(scope="session")
def outside_data():
    """Finds a folder of files that are not part of the project."""

    def find(name):
        if not (SHARED / name).is_dir():
            pytest.skip(f"no {name} folder; EVERCRAWL_TEST_DATA names the folder that holds it")
        return SHARED / name

    return find


@pytest.fixture(scope="session")
def chromium():
    return str(fetch_chromium())


@pytest.fixture(scope="session")
def clock():
    """Gives the variables that set a process's clock ahead by some days, or back."""
    return lambda days: {
        "PYTHONPATH": str(Path(__file__).parent / "support/wrong_clock"),
        "CLOCK_DAYS_AHEAD": str(days),
    }


@pytest.fixture(scope="session")
def release_1(tmp_path_factory):
    """The variables that make the command that of format 1, from the project's history."""
    try:
        return format_1(tmp_path_factory.mktemp("release"))
    except subprocess.CalledProcessError:
        pytest.skip(f"this copy of the project lacks the commit {FORMAT_1}")


@pytest.fixture(scope="session")
def real_pages(outside_data):
    """Labels with their pages' bytes."""
    folder = outside_data("product-pages")
    labels = json_lines((folder / "labels.jsonl").read_text())
    return [label | {"body": gzip.decompress((folder / label["file"]).read_bytes())} for label in labels]
