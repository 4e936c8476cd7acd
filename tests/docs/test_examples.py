"""Runs each page's code blocks in order, as a reader would, and compares the output that the page shows."""

import re
import shlex
from contextlib import chdir, closing

import duckdb
import pytest

from docs.not_run import check_illustration
from docs.pages import PAGES, blocks_of, statements_of
from docs.stand_ins import StandIns
from docs.terminal import Terminal
from evercrawl_core.runtime.settings import Settings
from evercrawl_extraction.languages.files import load_language
from support.command import Command, eventually

ADD = "evercrawl seeds add https://shop.example/ --id kitchen --cron @daily --rate 100"
CRAWLED = [ADD, "evercrawl crawl --due"]
ON_THE_CLUSTER = ["evercrawl cluster", ". .evercrawl/cluster/env"]
# What a page's reader has done before.
EARLIER = {
    "docs/export-prices.md": CRAWLED,
    "docs/fix-a-price.md": CRAWLED,
    "docs/follow-changes.md": [*CRAWLED, "evercrawl seeds run kitchen", "evercrawl crawl --due"],
    "docs/merge-offers.md": CRAWLED,
    "docs/missing-products.md": [f"{ADD} --deny /outlet/ --max-pages 3", "evercrawl crawl --due"],
    "docs/operator-alerts.md": ON_THE_CLUSTER,
    "docs/python.md": [*ON_THE_CLUSTER, ADD],
    "docs/reference/api.md": [*CRAWLED, "evercrawl serve"],
    "docs/troubleshooting.md": ON_THE_CLUSTER,
}
CLUSTER_PAGES = ["docs/python.md", "README.md", "docs/cluster.md", "docs/troubleshooting.md", "docs/operator-alerts.md"]


@pytest.mark.parametrize("page", [page for page in PAGES if page not in CLUSTER_PAGES and blocks_of(page)])
def test_a_page_on_one_machine(page, tmp_path, new_shop):
    follow(page, tmp_path, StandIns(new_shop))


def test_the_pages_that_need_a_cluster(own_cluster, tmp_path_factory, new_shop):
    """One test, since the pages change the cluster's settings, and a cluster takes longer to start than they run."""
    own_cluster.start_all(partitions=1)
    for page in CLUSTER_PAGES:
        stand_ins = StandIns(new_shop)
        stand_ins.names["evercrawl.seeds"] = own_cluster.kafka.name("seeds")
        follow(page, tmp_path_factory.mktemp("page"), stand_ins, own_cluster)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("```sh\nevercrawl export --histor\n```", "No such option"),
        ("```sh\necho 39.90 EUR\n```\n```text\n34.90 EUR\n```", "did not print"),
        ("```yaml\nrate: 1\n```", "neither run nor accounted for"),
    ],
)
def test_a_wrong_page_fails(block, complaint, tmp_path):
    (page := tmp_path / "page.md").write_text(f"An example:\n\n{block}\n")
    with pytest.raises(AssertionError, match=complaint):
        follow(page, tmp_path, StandIns(None))


def follow(page, folder, stand_ins, cluster=None):
    with closing(Terminal(folder, stand_ins, cluster)) as terminal:
        for statement in map(stand_ins.put_into, EARLIER.get(page, ())):
            if statement == "evercrawl serve":
                terminal.start(shlex.split(statement))
            else:
                terminal.run(statement)
        for block in blocks_of(page):
            try_out(block, terminal, stand_ins)


def try_out(block, terminal, stand_ins):
    def printed():
        code = stand_ins.put_into(block.code)
        if block.language == "python":
            return terminal.run_python(code, lambda so_far: not stand_ins.missing_line(block.output, so_far))
        return "\n".join(terminal.run(one, is_watched=bool(block.output)) for one in statements_of(code))

    match block.language:
        case "sh" if block.output and "EVERCRAWL_KAFKA" in terminal.variables:  # a cluster works in its own time
            eventually(lambda: not stand_ins.missing_line(block.output, printed()), pause=1)
        case "sh" | "python":
            missing = stand_ins.missing_line(block.output, output := printed())
            assert not missing, f"{block.code}did not print\n{missing}\nbut\n{output}"
        case "csv":
            name = re.search(r"`(\S+\.csv)`", block.introduction)[1]
            (terminal.folder / name).write_text(stand_ins.put_into(block.code))
        case "json":
            Command(terminal.folder)("seeds", "apply", "-", "--dry-run", input=block.code)
        case "toml":
            (terminal.folder / "sr.toml").write_text(block.code)
            assert load_language(terminal.folder / "sr.toml")
        case "ini":
            known = {f"EVERCRAWL_{name.upper()}" for name in Settings.model_fields}
            assert {line.partition("=")[0] for line in block.code.splitlines()} <= known
        case "sql":
            with chdir(terminal.folder):
                assert duckdb.sql(stand_ins.put_into(block.code)).fetchall()
        case "sqlite" | "cql":
            pass  # test_queries.py runs them all
        case _:
            check_illustration(block.code)
