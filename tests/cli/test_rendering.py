"""A real Chromium, in both modes."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from evercrawl.local_cluster.process import stop_all
from support.command import eventually, json_lines, prices
from support.modes import ALLOWED
from support.processes import descendants, status_of
from support.shop import Reply, in_turn, page, product_page, redirect

pytestmark = pytest.mark.slow
SCRIPT = {"Content-Type": "text/javascript"}
SHELL = (
    '<!doctype html><title>Shop</title><style>.x{color:red}</style><div id="app"></div><script src="/app.js"></script>'
)
APP = """
const show = (html) => { document.getElementById("app").innerHTML = html; };
const names = ["plain", "late", "framed", "shadow"];
if (location.pathname == "/") show(names.map((n) => `<a href="/p/${n}">${n}</a>`).join(""));
else fetch("/api" + location.pathname).then((answer) => answer.json()).then((item) => setTimeout(() => {
  show(`<h1>${item.name}</h1><p>SKU: ${item.name}-1</p><img src="/i.png">${item.price}<button>Add to cart</button>`);
  document.querySelector("x-price")?.attachShadow({mode: "open"}).append("4,00 €");
}, item.delay));
"""


@pytest.fixture
def rendering(mode, chromium):
    mode.variables |= {"EVERCRAWL_CHROMIUM": chromium, "EVERCRAWL_ALLOW_NETWORKS": ALLOWED}
    renderers = mode.services.start("renderer") if hasattr(mode, "services") else []
    yield mode
    stop_all(renderers, 15)
    for renderer in renderers:
        mode.services.processes.remove(renderer)


def browsers_of(ancestor):
    found = []
    for pid in descendants(ancestor):
        with suppress(FileNotFoundError, ProcessLookupError):
            command = Path(f"/proc/{pid}/cmdline").read_bytes()
            if b"--remote-debugging-pipe" in command and b"--type=" not in command and b"/sh\0" not in command:
                found.append(pid)
    return found


def scripted_shop(new_shop):
    widget = new_shop({"/w": redirect("/price"), "/price": "<body><script>document.write('<b>3,00 €</b>')</script>"})
    boxes = {
        "plain": "<style>u{text-decoration:line-through} @media all{q{display:none}}</style><q>0,50 €</q><u>9 €</u>"
        "<p>1,00 €</p>",
        "late": "<p>2,00 €</p>",
        "framed": f'<iframe src="{widget.url}w"></iframe>',
        "shadow": "<x-price></x-price>",
    }
    shop = new_shop({"/": SHELL, "/app.js": Reply(APP, headers=SCRIPT)})
    for name, box in boxes.items():
        shop.routes[f"/p/{name}"] = SHELL
        shop.routes[f"/api/p/{name}"] = json.dumps({"name": name, "price": box, "delay": 1500 * (name == "late")})
    shop.prices = {f"{name}-1": f"{number}.00" for number, name in enumerate(boxes, 1)}
    return shop, widget


def test_links_and_prices_that_only_scripts_show(rendering, new_shop):
    shop, widget = scripted_shop(new_shop)
    run = rendering.run_seed(shop, render=True, rate=10, cookies={"region": "sul"}, headers={"X-Key": "k"})

    assert (run["state"], run["reason"]) == ("complete", None)
    assert prices(rendering.export(shop)) == shop.prices
    assert ("/i.png" in shop.paths, shop.fetched_twice, shop.busiest() <= 10) == (False, [], True)
    assert {hit.headers["cookie"] for hit in shop.hits} == {"region=sul"}
    assert widget.hits and not any(name in hit.headers for hit in widget.hits for name in ("cookie", "x-key"))


def test_only_matching_urls_are_rendered_and_a_page_reaches_no_private_address(rendering, new_shop):
    hidden = new_shop(address="127.200.0.4")
    tries = f"""<iframe src="{hidden.url}a"></iframe><script src="{hidden.url}b"></script>
        <link rel=prefetch href="{hidden.url}c"><link rel=preconnect href="{hidden.url}">
        <script>fetch("/hop"); fetch("/cart/add?id=1"); new WebSocket("ws{hidden.url[4:]}d");
        navigator.sendBeacon("{hidden.url}e");
        new Worker(URL.createObjectURL(new Blob(['fetch("{hidden.url}f"); new WebSocket("ws{hidden.url[4:]}g")'])));
        window.open("{hidden.url}h"); fetch("/ran")</script>"""
    shop = new_shop({"/": page("/p/1") + "<script>fetch('/never')</script>", "/hop": redirect(hidden.url)})
    shop.routes["/p/1"] = product_page("A", "5") + tries
    run = rendering.run_seed(shop, render=["/p/"])

    assert (run["counts"]["product"], sorted(shop.paths), hidden.connections) == (1, ["/", "/hop", "/p/1", "/ran"], 0)


@pytest.mark.parametrize(
    ("mode", "fault"),
    [
        pytest.param("cluster", signal.SIGKILL, id="crash", marks=pytest.mark.servers),
        pytest.param("machine", signal.SIGSTOP, id="hang"),
    ],
    indirect=["mode"],
)
def test_a_browser_that_crashes_or_hangs_costs_a_retry(rendering, new_shop, fault):
    shop, _ = scripted_shop(new_shop)
    rendering("seeds", "add", shop.url, "--rate", 20, "--render")
    is_cluster = hasattr(rendering, "services")
    process = (
        rendering.replicas("renderer")[0]
        if is_cluster
        else rendering.start("crawl", shop.url, "--rate", 20, "--render")
    )
    eventually(lambda: "/api/p/late" in shop.paths, pause=0.02)
    (browser,) = browsers_of(process.pid)
    os.kill(browser, fault)
    (run,) = rendering.ended_runs(shop) if is_cluster else process.communicate(timeout=200) and rendering.runs()

    assert (run["state"], prices(rendering.export(shop))) == ("complete", shop.prices)
    assert "/p/late" in shop.fetched_twice
    assert not Path(f"/proc/{browser}/cmdline").exists() or not Path(f"/proc/{browser}/cmdline").read_bytes()


def test_a_script_that_never_ends_costs_only_its_page(machine, chromium, new_shop):
    shop = new_shop({"/": page("/a", "/b"), "/b": product_page("B", "2")})
    shop.routes["/a"] = in_turn("<script>for (;;);</script>", product_page("A", "1"))
    result = machine("crawl", shop.url, "--rate", 50, "--render", EVERCRAWL_CHROMIUM=chromium)
    assert prices(json_lines(result.stdout)) == {"A": "1", "B": "2"}


def test_inspect_renders_and_a_missing_browser_says_how_to_get_one(machine, chromium, new_shop):
    shop, _ = scripted_shop(new_shop)
    result = machine("crawl", shop.url, "--render", status=1, EVERCRAWL_CHROMIUM="/absent/chromium")
    assert ("apt install chromium" in result.stderr, shop.hits) == (True, [])

    assert "seems to need a browser" in machine("inspect", shop.url + "p/late").stdout
    assert "2.00" in machine("inspect", shop.url + "p/late", "--render", EVERCRAWL_CHROMIUM=chromium).stdout


def wrapped(chromium, folder, *lines):
    file = folder / "wrapped-chromium"
    file.write_text("\n".join(["#!/bin/sh", *lines]).replace("CHROMIUM", f'{chromium} "$@"') + "\n")
    file.chmod(0o755)
    return {"EVERCRAWL_CHROMIUM": str(file), "EVERCRAWL_BROWSER_SANDBOX": ""}  # an empty variable is not set


def test_by_default_a_pages_scripts_run_in_the_sandbox(machine, chromium, new_shop):
    as_user = "setpriv --reuid=65534 --regid=65534 --clear-groups " * (os.geteuid() == 0)
    if subprocess.run(f"{as_user}unshare -Ur true", shell=True).returncode:
        pytest.skip("this machine allows no user namespaces")
    profile = 'for word; do case $word in --user-data-dir=*) export HOME="${word#*=}";; esac; done'
    machine.variables |= wrapped(chromium, machine.folder, profile, 'chmod 777 "$HOME"', f"exec {as_user}CHROMIUM")
    (shop, _), confinements = scripted_shop(new_shop), set()

    def note_the_confinement():
        for pid in descendants(crawl.pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                if b"--type=renderer" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    status = status_of(pid)
                    confinements.add((len(status["NSpid"].split()) > own_depth, status["Seccomp"]))
        return answer

    own_depth = len(status_of(os.getpid())["NSpid"].split())
    answer, shop.routes["/api/p/plain"] = shop.routes["/api/p/plain"], note_the_confinement
    crawl = machine.start("crawl", shop.url, "--rate", 50, "--render")
    output, errors = crawl.communicate(timeout=240)
    assert len(json_lines(output)) == 4, errors
    assert (True, "2") in confinements  # a PID namespace of its own, and a filter on system calls
    assert all(has_namespace for has_namespace, _ in confinements)


def test_where_the_sandbox_cannot_start_nothing_is_rendered(machine, chromium, new_shop):
    """Chromium refuses its sandbox to root, and a user namespace makes anyone root."""
    machine.variables |= wrapped(chromium, machine.folder, f"exec {'unshare -Ur ' * (os.geteuid() != 0)}CHROMIUM")
    shop, _ = scripted_shop(new_shop)
    for command in ("crawl", "inspect"):
        assert "EVERCRAWL_BROWSER_SANDBOX=off" in machine(command, shop.url, "--render", status=1).stderr
    assert "/app.js" not in shop.paths


def test_a_page_that_bloats_the_browser_is_too_large_and_a_cut_rendering_is_flagged(machine, chromium, new_shop):
    routes = {
        "/hoard": page() + "<script>const kept = []; for (;;) kept.push(new Uint8Array(2 ** 22).fill(1))</script>",
        "/framed": product_page("framed", "5") + '<iframe src="/frame"></iframe>' * 11,
    }
    shop = new_shop(routes | {"/": page(*routes), "/frame": page()})
    machine("crawl", shop.url, "--render", "--rate", 200, EVERCRAWL_CHROMIUM=chromium)

    assert machine.runs()[0]["counts"]["too_large"] == 1
    assert [offer["flags"] for offer in machine.export()] == [["page_cut"]]
