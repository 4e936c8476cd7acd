"""`evercrawl seeds`."""

import json
import re
import time

import pytest

from support.command import eventually


def listed(mode, seed_id, is_as_expected=bool):
    """A cluster lists a change a moment after it has taken it."""
    return eventually(lambda: is_as_expected(seed := mode.seeds().get(seed_id)) and (seed or True), 30)


def test_a_seed_is_added_paused_resumed_run_and_removed(mode, new_shop):
    shop = new_shop().stock(2)
    options = ("--cron", "30 2 29 2 *", "--timezone", "europe/madrid", "--rate", 50)
    seed_id = mode("seeds", "add", shop.url, *options).stdout.strip()
    (first,) = mode.run_due_seeds(shop)

    seed = listed(mode, seed_id, lambda seed: seed and seed["last_run_id"])
    assert (first["seed"], seed["last_run_id"], seed["timezone"]) == (seed_id, first["run_id"], "Europe/Madrid")
    assert seed["next_run_at"].endswith("-02-29T01:30:00.000Z")

    mode("seeds", "add", shop.url, *options)
    mode("seeds", "pause", shop.url)
    listed(mode, seed_id, lambda seed: seed["state"] == "paused")
    assert mode.run_due_seeds(shop) == [first], "the same seed again changes nothing"

    mode("seeds", "run", seed_id)
    assert mode.run_due_seeds(shop) == [first]
    mode("seeds", "resume", seed_id)
    assert len(mode.run_due_seeds(shop, count=2)) == 2

    mode("seeds", "remove", seed_id)
    listed(mode, seed_id, lambda seed: seed is None)
    assert len(mode.export(shop)) == 2


def test_an_id_can_move_to_another_site(mode, new_shop):
    old, new = new_shop().stock(1), new_shop().stock(1)
    seed_id = f"moving-{old.site}"
    mode("seeds", "add", old.url, "--id", seed_id, "--rate", 50)
    mode.run_due_seeds(old)
    mode("seeds", "add", new.url, "--id", seed_id, "--rate", 50)
    (run,) = mode.run_due_seeds(new)

    assert (run["seed"], run["state"]) == (seed_id, "complete")
    eventually(lambda: [s["url"] for s in mode.rows("seeds", "list", "--json") if s["id"] == seed_id] == [new.url], 30)


def test_apply_names_the_invalid_and_applies_the_others(mode, new_shop):
    shop = new_shop().stock(1)
    seeds = [{"url": "https://a.example", "cron": "0 3 31 4 *"}, {"url": shop.url, "rate": 50}, {"url": 7}]
    (mode.folder / "seeds.json").write_text(json.dumps(seeds))

    plan = mode("seeds", "apply", "seeds.json", "--dry-run", status=1).stdout.splitlines()
    assert [line.split()[4] for line in plan[1:]] == ["invalid", "added", "invalid"]
    assert shop.hits == []

    result = mode("seeds", "apply", "seeds.json", status=1)
    assert 'item 1: cron: "0 3 31 4 *" has a bad day-of-month' in result.stderr
    assert "item 3: url: 7 must be text" in result.stderr
    assert mode.run_due_seeds(shop)[0]["state"] == "complete"
    assert "unchanged" in mode("seeds", "apply", "seeds.json", "--dry-run", status=1).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["add", "ftp://a.example"], 2, "url: "),
        (["add", "a.example", "--cron", "every so often"], 2, "needs 5 fields"),
        (["add", "a.example", "b.example", "--id", "x"], 2, "several URLs"),
        (["apply", "absent.csv"], 2, "does not exist"),
        (["list"], 1, "evercrawl.db does not exist"),
    ],
)
def test_a_wrong_call_is_explained(machine, arguments, status, message):
    assert message in machine("seeds", *arguments, status=status).stderr


def test_a_command_for_an_unknown_seed_fails(machine):
    machine("seeds", "add", "a.example")
    assert "No seed has the id or URL 'b.example'" in machine("seeds", "pause", "b.example", status=1).stderr


CLEAN = "url,cron,rate,max_pages,id\nhttps://a.example/,30 2 * * *,0.5,1200,Café\nb.example,,2,,\n"
SEMICOLONS = "URL;Cron;Rate;Max pages;ID\r\nhttps://a.example/;30 2 * * *;0,5;1.200;Café\r\n;;;;\r\nb.example;;2;;\r\n"
AS_JSON = [
    {"url": "a.example", "cron": "every day at 2:30", "rate": 0.5, "max_pages": 1200, "id": "Café"},
    {"url": "b.example", "rate": 2},
]
SAVED = {
    "a German spreadsheet": f"sep=;\r\nOur shops;;;;\r\n{SEMICOLONS}".encode("utf-8-sig"),
    "Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "a column of notes": CLEAN.replace("id\n", "id,Notes\n").replace("Café", "Café,ask Ana").encode(),
    "an old Mac": CLEAN.replace("\n", "\r").encode(),
    "JSON": json.dumps(AS_JSON, indent=2).encode("utf-8-sig"),
    "JSON Lines": "\r\n\r\n".join(map(json.dumps, AS_JSON)).encode(),
}


def planned(mode, content, status=0):
    """Each row's place, change and seed."""
    lines = mode("seeds", "apply", "-", "--dry-run", input=content, status=status).stdout.splitlines()
    return [re.split(r"  +", line, maxsplit=2) for line in lines[1:]]


def test_files_as_people_save_them_give_the_same_seeds(machine):
    def seeds(content):
        return [row[1:] for row in planned(machine, content)]

    assert [change for change, _ in seeds(CLEAN)] == ["added", "added"]
    assert {name: seeds(content) for name, content in SAVED.items()} == dict.fromkeys(SAVED, seeds(CLEAN))
    assert [row[0] for row in planned(machine, SAVED["JSON"])] == ["line 2, item 1", "line 9, item 2"]
    assert planned(machine, CLEAN.encode("cp1252"), 1)[0] == [
        "line 2",
        "invalid",
        "id: holds bytes that are not UTF-8; save it as UTF-8",
    ]
    assert "is ambiguous" in planned(machine, CLEAN.replace("0.5", "1.500"), 1)[0][2]


@pytest.mark.slow
def test_ten_thousand_seeds_take_seconds(machine):
    """Nothing runs them."""
    started, rows = time.monotonic(), (f"shop-{number}.example,@daily\n" for number in range(10_000))
    assert "10000 applied" in machine("seeds", "apply", "-", input="url,cron\n" + "".join(rows)).stderr
    assert (len(machine.seeds()), time.monotonic() - started < 150) == (10_000, True)
