"""Today's code opens whole what each format version stored."""

import base64
import gzip
import re
import sqlite3
from collections import Counter
from contextlib import closing
from operator import itemgetter
from pathlib import Path

import pytest
from cassandra.concurrent import execute_concurrent_with_args

from docs.queries import assert_the_queries_agree
from evercrawl_core.contracts.bundled import SCHEMAS
from evercrawl_core.contracts.codec import HEADER_BYTES, Decoder, encode
from evercrawl_core.runtime.kafka.installation import install_topics
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra_session import connect
from evercrawl_store.sqlite import SqliteBackend
from formats.sample import INTERRUPTED, KINDS, PORT, SCHEDULED, fields_as_json, record_names
from support.command import json_lines, prices
from support.copied_rows import rows_for_cassandra

SAMPLES = sorted(Path(__file__).parent.glob("v[0-9]*"), key=lambda folder: int(folder.name[1:]))
# The scheduler's copies of offers' ids. The writer's upgrade tells it anew which pages hold offers.
RETIRED = {("UrlRow", "offers"), ("Verdict", "offer_ids")}
# Format 1's names for fields of the scheduler's rows.
RENAMED = {
    "backlog": "seed_number",
    "backlogs": "seed_numbers",
    "turn": "position",
    "barren": "distance",
    "has_bred": "has_new_links",
}


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def sample(request, tmp_path):
    (tmp_path / "evercrawl.db").write_bytes(gzip.decompress((request.param / "sqlite.db.gz").read_bytes()))
    return request.param


def stored_records(sample):
    for line in json_lines((sample / "records.jsonl").read_text()):
        data = base64.b64decode(line["avro"])
        yield line, data, Decoder().decode(data, KINDS[line["record"]])


def renamed(then):
    if isinstance(then, dict):
        return {RENAMED.get(name, name): renamed(value) for name, value in then.items()}
    return list(map(renamed, then)) if isinstance(then, list) else then


def narrowed(today, then):
    """Without the fields that were added since."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {name: narrowed(today[name], value) for name, value in then.items()}
    if isinstance(today, list) and isinstance(then, list):
        return [narrowed(*pair) for pair in zip(today, then, strict=True)]
    return today


def assert_the_same_answers(mode, sample):
    def in_order(rows):
        return sorted(rows, key=lambda row: [str(row.get(name)) for name in ("id", "offer_id", "run_id", "url")])

    for answer in json_lines((sample / "answers.jsonl").read_text()):
        printed = mode(*answer["command"].split()).stdout
        if "text" in answer:
            assert printed == answer["text"]
        else:
            then = in_order(answer["rows"])
            assert then and narrowed(in_order(json_lines(printed)), then) == then


def assert_its_prices_can_be_queried(mode):
    assert assert_the_queries_agree(mode, SCHEDULED, f"{SCHEDULED}-0")[1] == ["1.00", "0.90"]
    assert_a_span_has_its_rows(mode)


def assert_a_span_has_its_rows(mode):
    history = sorted(mode.rows("export", "--history"), key=itemgetter("fetched_at", "offer_id"))
    since = history[2]["fetched_at"]
    span = sorted(mode.rows("export", "--history", "--since", since), key=itemgetter("fetched_at", "offer_id"))
    assert span == [row for row in history if row["fetched_at"] >= since]


def statements(folder):
    text = "".join(file.read_text() for file in sorted(folder.glob("*.cql")))
    return list(filter(str.strip, re.sub(r"(?m)^--.*\n", "", text).split(";")))


def test_each_record_reads_as_it_was_written(sample):
    for line, _, record in stored_records(sample):
        kept = {name: value for name, value in line["fields"].items() if (line["record"], name) not in RETIRED}
        assert narrowed(fields_as_json(record), renamed(kept)) == renamed(kept)


def test_the_newest_sample_has_the_formats_of_today():
    found = list(stored_records(SAMPLES[-1]))
    assert [line["record"] for line, _, _ in found] == record_names()
    assert all(encode(record)[:HEADER_BYTES] == data[:HEADER_BYTES] for _, data, record in found)
    assert statements(SAMPLES[-1] / "cql") == statements(SCHEMAS / "cql")


def test_the_sqlite_file_gives_the_same_answers(sample, machine):
    assert_the_same_answers(machine, sample)
    assert_a_span_has_its_rows(machine)


def test_the_sqlite_file_gives_them_after_its_upgrade_too(sample, machine):
    SqliteBackend(machine.folder / "evercrawl.db", create=True).close()
    assert_the_same_answers(machine, sample)
    assert_its_prices_can_be_queried(machine)


def test_its_runs_list_their_urls(sample, machine):
    for run in (one for one in machine.runs() if one["state"] != "running"):
        listed = machine.rows("runs", "urls", run["run_id"], "--json")
        assert Counter(row["outcome"] for row in listed) == run["counts"]


@pytest.mark.xdist_group("sample shops")  # all samples name the same port
def test_its_killed_crawl_resumes_and_its_seed_goes_on(sample, machine, new_shop):
    interrupted, scheduled = (new_shop(address=site, port=PORT).stock(3) for site in (INTERRUPTED, SCHEDULED))
    (run,) = machine.crawl(interrupted)
    assert (run["state"], interrupted.paths) == ("complete", ["/p/2"])
    assert prices(machine.export(interrupted)) == interrupted.prices

    earlier = machine.rows("changes", "--json", "--site", SCHEDULED)
    del scheduled.routes["/p/2"]
    machine("seeds", "run", scheduled.url)
    machine.start_due()
    news = [change for change in machine.rows("changes", "--json", "--site", SCHEDULED) if change not in earlier]
    assert sorted((change["kind"], change["sku"][-1]) for change in news) == [("delisted", "2"), ("price", "0")]


def test_its_rows_in_its_cassandra_tables_give_the_same_answers_after_init(sample, own_cluster, tmp_path):
    session = connect(Settings(cassandra=own_cluster.variables["EVERCRAWL_CASSANDRA"]), 60)
    with session.cluster, closing(sqlite3.connect(tmp_path / "evercrawl.db")) as db:
        replication = {"class": "SimpleStrategy", "replication_factor": 1}
        session.execute(f"CREATE KEYSPACE {own_cluster.namespace} WITH replication = %s", [replication], timeout=60)
        session.execute(f"USE {own_cluster.namespace}")
        for statement in statements(sample / "cql"):
            session.execute(statement, timeout=60)
        for table in re.findall(r"CREATE TABLE IF NOT EXISTS (\w+)", "".join(statements(sample / "cql"))):
            if db.execute(f"PRAGMA table_info({table})").fetchone():  # or only an earlier format wrote to it
                insert, rows = rows_for_cassandra(db, table)
                execute_concurrent_with_args(session, session.prepare(f"{insert} AND TTL 86400"), list(rows))
        install_topics(own_cluster.kafka, 1, None, 60)
        own_cluster.send_seeds()  # or `init` would take Kafka for lost, and cancel the open run
        said = [own_cluster("init", "--partitions", 1).stderr for _ in range(2)]
        assert ["Filling" in text for text in said] == [sample.name == "v1", False]
        assert all(0 < left <= 86400 for (left,) in session.execute("SELECT TTL(fetched_at) FROM history"))
    assert_the_same_answers(own_cluster, sample)
    assert_its_prices_can_be_queried(own_cluster)
