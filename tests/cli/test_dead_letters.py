"""One machine's dead letters. `tests/cluster` has a cluster's."""

import json

import pytest

from faults.rig import SABOTAGE
from support.command import eventually, prices


@pytest.fixture
def spoilt(machine, new_shop, tmp_path):
    """A crawled shop, one of whose pages has killed its parser, and the variables under which it does."""
    shop, switch = new_shop().stock(3), tmp_path / "switch"
    shop.routes["/p/1"] += "<!-- kills its parser -->"
    switch.touch()
    fragile = {"PYTHONPATH": SABOTAGE, "SABOTAGE_SWITCH": str(switch), "SABOTAGE_SERVICE": "product-extractor"}
    machine("crawl", shop.url, "--rate", 200, **fragile)
    return shop, fragile


def test_a_page_that_kills_its_parser_is_kept_and_its_replay_gives_its_price(machine, spoilt, tmp_path):
    shop, fragile = spoilt
    (run,), (letter,) = machine.runs(), machine.rows("dlq", "list", "--json")
    assert (run["state"], run["counts"]["dead_letter"], len(machine.export())) == ("partial", 1, 2)
    assert (letter["site"], letter["service"], letter["topic"]) == (shop.site, "product-extractor", "pages")
    assert json.loads(machine("dlq", "show", letter["id"]).stdout)["record"]["url"] == shop.url + "p/1"
    assert "no dead letter 99" in machine("dlq", "show", 99, status=1).stderr
    (tmp_path / "junk").write_text("junk")
    assert "cannot be read" in machine("dlq", "replay", letter["id"], "--value", "junk", status=1).stderr

    machine("dlq", "replay", "--all", **fragile)
    (again,) = machine.rows("dlq", "list", "--json")
    assert again["id"] > letter["id"]

    fetches = len(shop.hits)
    assert "1 replayed" in machine("dlq", "replay", "--all").stderr
    assert (prices(machine.export()), len(shop.hits)) == (shop.prices, fetches)
    assert machine.rows("dlq", "list", "--json") == []
    assert [bool(one["replayed_at"]) for one in machine.rows("dlq", "list", "--json", "--all")] == [True, True]


def test_a_replay_is_handed_to_the_server_that_holds_the_file(machine, spoilt):
    shop, _ = spoilt
    with machine.serving():
        assert "handed to" in machine("dlq", "replay", "--all").stderr
        eventually(lambda: machine.rows("dlq", "list", "--json") == [])
    assert prices(machine.export()) == shop.prices
