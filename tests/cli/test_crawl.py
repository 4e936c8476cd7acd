"""`crawl` and `demo`: the one-machine mode."""

import csv
import json
import os
import pty
import signal
from contextlib import suppress

import pytest

from support.command import eventually, json_lines, prices


def on_a_terminal(machine, *arguments):
    ours, theirs = pty.openpty()
    machine.variables |= {"TERM": "xterm", "COLUMNS": "120"}
    process = machine.start(*arguments, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(65536):
            shown += chunk
    assert process.wait() == 0
    return shown.decode()


def test_demo_prints_prices_from_each_kind_of_markup_and_leaves_no_file(machine):
    result = machine("demo")

    found = prices(json_lines(result.stdout))
    assert (len(found), found["COF-101"], found["BRW-202"], found["BRW-203"]) == (8, "21.90", "48.50", "1299.00")
    assert "URLs: 8 product, 4 no_product, 1 not_found" in result.stderr
    assert "A competitor is cheaper for 3 of 8 products" in result.stderr
    assert list(machine.folder.iterdir()) == []


def test_a_terminal_gets_progress_a_table_and_a_summary(machine, new_shop):
    shop = new_shop().stock(20)
    shown = on_a_terminal(machine, "crawl", shop.url, "--rate", 15)

    assert "of 22 URLs" in shown
    table = [line.split() for line in shown.splitlines() if line.startswith("Product ")]
    assert {cells[2]: cells[3] for cells in table} == shop.prices
    assert f"{shop.url} complete" in shown


@pytest.mark.slow
@pytest.mark.heavy
def test_five_kills_lose_nothing_and_repeat_little(machine, new_shop):
    shop, rate = new_shop().stock(600), 100
    for kill in range(1, 6):
        process = machine.start("crawl", shop.url, "--rate", rate)
        eventually(lambda: len(set(shop.paths)) >= 95 * kill, pause=0.005)  # noqa: B023
        process.kill()
        process.communicate()
    result = machine("crawl", shop.url, "--rate", rate)

    assert "Resuming" in result.stderr
    assert prices(json_lines(result.stdout)) == prices(machine.export(None, "--history")) == shop.prices
    assert [run["counts"] for run in machine.runs()] == [{"product": 600, "no_product": 31}]
    seen, repeats = set(), []
    for hit in shop.hits:
        if hit.path == "/robots.txt":  # each start reads it anew
            repeats.append(0)
        else:
            repeats[-1] += hit.path in seen
            seen.add(hit.path)
    assert len(repeats) == 6
    assert max(repeats) < rate / 2


def test_ctrl_c_stops_at_once_and_the_file_is_locked_meanwhile(machine, new_shop):
    shop = new_shop().stock(30)
    process = machine.start("crawl", shop.url, "--rate", 2)
    eventually(lambda: shop.paths)

    assert "in use by another evercrawl" in machine("crawl", shop.url, status=1).stderr
    assert [run["state"] for run in machine.runs()] == ["running"]
    process.send_signal(signal.SIGINT)
    assert "The same command resumes" in process.communicate(timeout=20)[1]

    (run,) = machine.crawl(shop)
    assert (run["state"], run["counts"]["product"], len(machine.runs())) == ("complete", 30, 1)


def test_the_output_file_takes_its_format_from_its_name(machine, new_shop):
    shop = new_shop().stock(3)
    for name, read in (("out.csv", csv.DictReader), ("out.JSON", json.load)):
        assert machine("crawl", shop.url, "--rate", 100, "-o", name).stdout == ""
        with (machine.folder / name).open(encoding="utf-8-sig") as file:
            assert prices(list(read(file))) == shop.prices
    assert len(machine.runs()) == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "either URLs or --due"),
        (["not a url"], 2, "is not a URL"),
        (["{url}", "--rate", "10001"], 2, "rate: "),
        (["{url}", "--max-pages", "0"], 2, "max_pages: "),
        (["{url}", "-o", "out.xls"], 2, ".jsonl, .json, .csv, .xlsx or .parquet"),
        (["{url}", "-o", "absent/out.csv"], 1, "Cannot write to"),
        (["{url}", "--db", "absent/x.db"], 1, "Cannot write to"),
    ],
)
def test_a_wrong_call_is_refused_before_any_request(machine, new_shop, arguments, status, message):
    shop = new_shop()
    assert message in machine("crawl", *(text.format(url=shop.url) for text in arguments), status=status).stderr
    assert shop.hits == []


def test_fresh_starts_over_instead_of_resuming(machine, new_shop):
    shop = new_shop().stock(40)
    with machine.start("crawl", shop.url, "--rate", 5) as killed:
        eventually(lambda: machine.peek_runs() and len(shop.paths) > 8)
        killed.kill()
    shop.set_price(0, "999.00")
    result = machine("crawl", shop.url, "--rate", 200, "--fresh")

    assert (prices(json_lines(result.stdout)), "Resuming" in result.stderr) == (shop.prices, False)
    assert ([run["state"] for run in machine.runs()], shop.paths.count("/")) == (["cancelled", "complete"], 2)
