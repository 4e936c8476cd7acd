"""`-o` and `archive` lose no file: what they write is whole, and never takes the place of what evercrawl needs."""

import csv
import json
import os
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import openpyxl
import pytest

from evercrawl.cli.last_good_file import shortfall_of
from evercrawl_files.whole_file import append_lines, whole_file
from support.command import json_lines, prices
from support.modes import OneMachine
from support.shop import Reply, Shop, page, product_page, variants_page, with_index

NAME = "Café crème;=1+3"
NOWHERE = "http://127.0.0.1:9/"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    machine = OneMachine(tmp_path_factory.mktemp("crawled"))
    routes = {"/a": product_page("007", "1299.90", name=NAME), "/b": product_page("1E5", "0.125", name="=Peg")}
    with closing(Shop(with_index(routes))) as shop:
        machine("crawl", shop.url, "--rate", 200)
    return machine.folder / "evercrawl.db"


@pytest.fixture
def stocked(machine, crawled):
    """A machine with two offers."""
    shutil.copy(crawled, machine.folder)
    return machine


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def test_no_output_replaces_a_database_its_parts_or_a_key(stocked):
    folder, db = stocked.folder, stocked.folder / "evercrawl.db"
    stocked.variables |= {"EVERCRAWL_KEY_FILE": str(folder / "key"), "EVERCRAWL_SECRETS_FILE": "secrets.json"}
    for name in ("key", "secrets.json", "evercrawl.db.lock", "evercrawl.db.seeds/1.partial"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("kept")
    shutil.copy(db, folder / "other.csv")
    links = {"db": db, "key": folder / "key", "lock": folder / "evercrawl.db.lock"}
    for name, target in links.items():
        (folder / f"soft-{name}.csv").symlink_to(target)
        (folder / f"hard-{name}.csv").hardlink_to(target)
    (folder / "here").symlink_to(".")
    (folder / "dangling.csv").symlink_to("evercrawl.db-wal")
    before = contents(folder)

    names = [f"{kind}-{name}.csv" for kind in ("soft", "hard") for name in links]
    names += [f"here/evercrawl.db{ending}" for ending in ("-wal", "-shm", "-journal", ".archive.lock", ".seeds/2.json")]
    calls = [("export", "-o", name) for name in (*names, "dangling.csv", "secrets.json", "other.csv", "other.csv-wal")]
    for command in (["export"], ["changes"], ["changes", "--follow"], ["crawl", NOWHERE]):
        calls += [(*command, "-o", "evercrawl.db"), (*command, "--db", "new.jsonl", "-o", "./new.jsonl")]
    calls += [("archive", "evercrawl.db-wal"), ("archive", (folder / "evercrawl.db.seeds/lake").as_uri())]
    for call in calls:
        assert "Choose another name" in stocked(*call, status=1).stderr, call
    with db.open("ab") as appended:
        assert "it is the database" in stocked.start("export", stdout=appended).communicate()[1]
    assert contents(folder) == before


def test_a_name_that_tells_no_format_or_another_is_refused(stocked):
    for command in (["export"], ["changes"], ["crawl", NOWHERE]):
        assert ".xlsx or .parquet" in stocked(*command, "-o", "prices.foo", status=2).stderr
    assert "ends in .xlsx" in stocked("export", "--format", "csv", "-o", "prices.xlsx", status=2).stderr
    assert "it is a folder" in stocked("export", "-o", ".", status=1).stderr
    assert [file.name for file in stocked.folder.iterdir()] == ["evercrawl.db"]

    stocked("export", "--format", "csv", "-o", "prices.txt")
    stocked("export", "-o", "prices")
    assert (stocked.folder / "prices.txt").read_text("utf-8-sig").startswith("url,name,")
    assert json_lines((stocked.folder / "prices").read_text()) == stocked.export()


def test_a_workbook_has_codes_as_text_prices_as_numbers_and_no_formula(stocked):
    for command, price in (("export", "price"), ("changes", "new_price")):
        stocked(command, "-o", "out.XLSX")
        header, *rows = openpyxl.load_workbook(stocked.folder / "out.XLSX").active.rows
        cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
        found = {row["sku"].value: (row["name"].value, row["name"].data_type, row[price].value) for row in cells}
        assert found == {"007": (NAME, "s", 1299.9), "1E5": ("=Peg", "s", 0.125)}
        assert all(row.get("at", row.get("fetched_at")).is_date for row in cells)


def test_a_csv_file_is_marked_as_utf_8_and_a_pipe_is_not(stocked):
    stocked("export", "-o", "prices.csv")
    saved = (stocked.folder / "prices.csv").read_bytes()
    piped = stocked.start("export", "--format", "csv", text=False).communicate()[0]
    assert saved == b"\xef\xbb\xbf" + piped == stocked("export", "--format", "csv", text=False).stdout
    assert {row["name"] for row in csv.DictReader(piped.decode().splitlines())} == {"Café crème;'=1+3", "'=Peg"}


def test_a_link_stays_a_link_and_its_file_keeps_its_mode(stocked):
    real, link = stocked.folder / "real.jsonl", stocked.folder / "latest.jsonl"
    link.symlink_to(real.name)
    stocked("changes", "-o", link)
    real.chmod(0o640)
    stocked("export", "-o", link)
    assert (link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)
    assert json_lines(real.read_text()) == stocked.export()


def test_standard_output_and_pipes_are_written_to_and_not_replaced(stocked):
    log, fifo = stocked.folder / "log", stocked.folder / "rows.fifo"
    log.write_text("{}\n")
    with log.open("a") as appended:
        stocked.start("export", "-o", "/dev/stdout", stdout=appended).communicate()
    assert json_lines(log.read_text()) == [{}, *stocked.rows("export", "-o", "-")]

    os.mkfifo(fifo)
    with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        stocked("export", "-o", fifo)
        assert (json_lines(reader.read()), fifo.is_fifo()) == (stocked.export(), True)


@pytest.mark.parametrize("name", ["old.csv", "old.xlsx", "old.parquet"])
def test_a_full_disk_leaves_the_last_file(stocked, name):
    (stocked.folder / name).write_text("the last good one")
    stocked.variables |= {"PYTHONDONTWRITEBYTECODE": "1"}  # or it would leave cut-off modules for other tests
    with closing(sqlite3.connect(stocked.folder / "evercrawl.db")) as other:
        other.execute("SELECT * FROM sqlite_master").fetchall()  # SQLite's own files are then there
        before = set(stocked.folder.iterdir())
        full = stocked.start(
            "export", "-o", name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))
        )
        assert full.communicate()[1] == f"evercrawl: Cannot write to {name}: File too large.\n"
        assert (set(stocked.folder.iterdir()), (stocked.folder / name).read_text()) == (before, "the last good one")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_halfway_leaves_the_last_file(tmp_path, number):
    (file := tmp_path / "old.csv").write_text("the last good one")
    script = f"""
import os, pathlib, signal
from evercrawl_files.whole_file import whole_file
signal.signal(signal.SIGINT, signal.default_int_handler)
with whole_file(pathlib.Path({str(file)!r})) as out:
    out.write(bytes(100_000))
    signal.raise_signal({int(number)})
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == -number
    assert file.read_text() == "the last good one"


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_of_two_that_write_one_file_at_once_one_wins_whole(tmp_path, monkeypatch, has_nameless_files):
    if not has_nameless_files:
        monkeypatch.delattr(os, "O_TMPFILE")
    with whole_file(file := tmp_path / "out") as slow:
        slow.write(b"slow")
        with whole_file(file) as quick:
            quick.write(b"the quick one")
    assert contents(tmp_path) == {file: b"slow"}


def test_following_adds_whole_lines_or_none(tmp_path):
    def interrupted():
        yield b"3\n"
        raise KeyboardInterrupt

    (file := tmp_path / "changes.jsonl").write_text("1")
    append_lines(file, [b"2\n"])
    with pytest.raises(KeyboardInterrupt):
        append_lines(file, interrupted())
    assert file.read_text() == "1\n2\n"


def test_a_crawl_that_goes_badly_leaves_the_last_good_file(machine, new_shop):
    shop, file = new_shop().stock(3), machine.folder / "prices.json"
    crawl, good = ("crawl", shop.url, "--rate", 200, "-o", file.name), dict(shop.routes)
    refusing = dict.fromkeys(good, Reply("No", 403))
    shop.routes = refusing
    assert ("is not written" in machine(*crawl, status=1).stderr, file.exists()) == (True, False)
    shop.routes = good
    machine(*crawl)
    file.chmod(0o600)
    saved = file.read_text()
    assert prices(json.loads(saved)) == shop.prices

    halfway = good | {path: refusing[path] for path in ("/p/0", "/p/1")}
    for shop.routes in (refusing, halfway, dict.fromkeys(good, page())):
        assert "prices.json stays as it was" in machine(*crawl, status=1).stderr
    assert "No seed is due" in machine("crawl", "--due", "-o", file.name).stderr
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (saved, 0o600)


def test_a_shop_that_hides_all_its_prices_leaves_the_last_good_file_for_three_runs(machine, new_shop):
    shop, file = new_shop({"/": variants_page("Shirt", dict.fromkeys("ABCDE", "5"))}), machine.folder / "prices.json"
    crawl = ("crawl", shop.url, "--rate", 200, "-o", file.name)
    machine(*crawl)
    shop.routes["/"] = variants_page("Shirt", dict.fromkeys("ABCDE"))
    for _ in range(3):
        assert "no longer shows any price" in machine(*crawl, status=1).stderr
    assert prices(json.loads(file.read_text())) == dict.fromkeys("ABCDE", "5")
    machine(*crawl)
    assert prices(json.loads(file.read_text())) == dict.fromkeys("ABCDE")


@pytest.mark.parametrize(
    ("counts", "causes", "usual", "is_good"),
    [
        ({"product": 95, "blocked": 5}, ["blocked"], 100, True),
        ({"product": 60, "blocked": 40}, ["blocked"], 100, False),
        ({"product": 5, "blocked": 2}, ["blocked"], 5, True),
        ({"product": 10, "skipped": 500}, ["budget_spent"], 100, True),
        ({"product": 10, "throttled": 1, "skipped": 500}, ["errors", "blocked"], 10, False),
        ({"product": 60, "not_found": 40}, [], 100, True),
        ({"product": 40, "not_found": 60}, ["products_gone"], 100, False),
        ({"product": 100, "not_found": 100}, ["products_gone"], 100, True),
        ({"product": 80, "http_error": 20}, ["http_errors"], 100, False),
        ({"product": 90, "skipped": 500}, ["budget_spent", "retries_left", "errors"], 100, True),
    ],
)
def test_which_partial_runs_replace_a_file(counts, causes, usual, is_good):
    run = {"url": NOWHERE, "site": "a", "seed": "a", "state": "partial", "counts": counts, "causes": causes}
    assert (shortfall_of([run], {("a", "a"): {"products": [usual, counts["product"]]}}) is None) == is_good


def test_an_unknown_site_run_or_service_is_named(stocked):
    stocked("seeds", "add", "www.acme.example")
    (stocked.folder / "old.csv").write_text("the last good one")
    for command in (["export", "-o", "old.csv"], ["changes"], ["changes", "--follow"], ["runs"]):
        message = stocked(*command, "--site", "Acme", status=int(command != ["runs"])).stderr
        assert "acme has no seed and no run; did you mean acme.example?" in message
    assert (stocked.folder / "old.csv").read_text() == "the last good one"
    assert stocked.rows("export", "--site", "acme.example") == []
    assert "There is no run" in stocked("reextract", "--site", "acme", status=1).stderr
    assert "There is no run" in stocked("pages", "list", "yesterday", status=1).stderr
    assert "'fetchers' is not one of" in stocked("dlq", "list", "--service", "fetchers", status=2).stderr
