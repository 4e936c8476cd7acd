"""`evercrawl match` and `evercrawl.match`, which need no database."""

import csv
import io
import subprocess
import sys

import pytest

import evercrawl
from support.command import Command, json_lines

LEFT = """sku,name,brand,upc,mpn,site
K1,Steel kettle 1.7 l,Acme,36000291452,,a.example
G1,Coffee grinder,Graef,,CM-702,a.example
"""
RIGHT = """id,site,name,brand,gtin,mpn
1,a.example,Acme steel kettle 1.7 l,,0036000291452,
1,b.example,Graef coffee grinder CM702,Graef,,CM702
2,b.example,Garden hose 20 m,,,
"""
PAIRS = [("K1", "1", "a.example", "matched"), ("G1", "1", "b.example", "matched")]


def pairs(rows):
    return [(row["left"], row["right"], row["site"], row["status"]) for row in rows]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "left.csv").write_text(LEFT)
    (tmp_path / "right.csv").write_text(RIGHT)
    return Command(tmp_path)


def test_the_command_and_the_function_give_the_same_rows(run):
    rows = run.rows("match", "left.csv", "right.csv", "--json")
    assert pairs(rows) == PAIRS
    assert all(0 <= row["score"] <= 1 and row["reasons"] for row in rows)
    assert evercrawl.match(*(csv.DictReader(io.StringIO(text)) for text in (LEFT, RIGHT))) == rows
    assert sorted(file.name for file in run.folder.iterdir()) == ["left.csv", "right.csv"]


def test_the_table_has_both_names_and_a_file_has_every_row(run):
    result = run("match", "left.csv", "-", input=RIGHT)
    assert "Steel kettle 1.7 l" in result.stdout and "Acme steel kettle 1.7 l" in result.stdout
    assert result.stderr == "2 matched, 0 to review, 1 with no match.\n"
    run("match", "left.csv", "right.csv", "-o", "matches.csv")
    assert pairs(csv.DictReader(io.StringIO((run.folder / "matches.csv").read_text("utf-8-sig")))) == PAIRS


def test_bad_rows_are_named_and_the_others_matched(run):
    result = run("match", "-", "right.csv", "--json", input=LEFT + "P1,Pot,,4.00638E+12,,\n", status=1)
    assert 'standard input, line 4: upc: "4.00638E+12"' in result.stderr
    assert pairs(json_lines(result.stdout)) == PAIRS
    with pytest.raises(ValueError, match=r"right\[1\]: id: is missing"):
        evercrawl.match([], [{"id": 1, "name": "Pot"}, {"name": "Pan"}])


def test_what_cannot_work_is_refused(run):
    assert "standard input: The header" in run("match", "-", "right.csv", input="name\nPot\n", status=1).stderr
    assert "only one of the two" in run("match", "-", "-", status=2).stderr
    assert "one of the files to match" in run("match", "left.csv", "right.csv", "-o", "left.csv", status=1).stderr
    assert (run.folder / "left.csv").read_text() == LEFT


def test_nothing_else_loads_numpy():
    subprocess.run([sys.executable, "-c", "import sys, evercrawl.cli; assert 'numpy' not in sys.modules"], check=True)
