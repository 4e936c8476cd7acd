import sqlite3
import time
from contextlib import closing

import pytest
from confluent_kafka import KafkaError
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_core.errors import UnreadableRecordError
from evercrawl_scheduler.partition import file as partition_file
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.state.rows import InboxRow, UrlRow, UrlState
from support.partition import Partition
from support.releases import in_format_1


def file_at_offset_7(folder):
    file = PartitionFile(folder, 0, "topic-a", Decoder())
    file.commit(7, is_at_end=True)
    return file


def test_a_file_is_kept_only_for_the_same_topic(tmp_path):
    file_at_offset_7(tmp_path)
    assert PartitionFile(tmp_path, 0, "topic-a", Decoder()).offset == 7
    assert PartitionFile(tmp_path, 0, "topic-b", Decoder()).offset == 0


def test_a_file_that_may_have_missed_deletions_is_discarded(tmp_path, monkeypatch):
    file = file_at_offset_7(tmp_path)
    file.discard_if_stale()
    assert file.offset == 7

    later = time.time() + partition_file.MAX_AGE_SECONDS + 1
    monkeypatch.setattr(partition_file.time, "time", lambda: later)
    file.discard_if_stale()
    assert file.offset == 0


def test_a_broken_file_is_rebuilt(tmp_path):
    (tmp_path / "0.db").write_bytes(b"not a database" * 100)
    assert file_at_offset_7(tmp_path).offset == 7


class Record:
    def __init__(self, offset, key=None, value=None):
        self.offset, self.key, self.value = lambda: offset, lambda: key, lambda: value
        self.error = lambda: None if key else KafkaError(KafkaError._PARTITION_EOF)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3))), st.integers(1, 8), st.integers(0, 30))
def test_a_rebuild_gives_each_rows_last_value_in_any_batches_and_after_a_crash(tmp_path_factory, writes, size, crash):
    records, truth = [], {}
    for offset, (number, version) in enumerate(writes):
        row = UrlRow(1, str(number), "u", "h", "run", UrlState.QUEUED, 1, version) if number else InboxRow(version)
        truth[row.key] = row if version else None
        records.append(Record(offset, row.key.encode(), encode(row) if version else None))
    records.append(Record(len(writes)))
    folder = tmp_path_factory.mktemp("state")
    for end in (crash, len(records)):
        file = PartitionFile(folder, 0, "topic", Decoder())
        for start in range(file.offset, end, size):
            file.apply(records[start : min(start + size, end)])

    tables = PartitionFile(folder, 0, "topic", Decoder()).tables
    stored = [*tables.small_rows(), *tables.queued("run", "", 100)]
    assert {row.key: row for row in stored} == {key: row for key, row in truth.items() if row}
    assert (file.offset, list(folder.glob("*.rebuild"))) == (len(writes), [])


def test_a_rebuild_gives_the_rows_that_decoding_would_in_each_format_and_skips_broken_ones(tmp_path):
    rows = crawled_rows()
    values = [(encode if number % 2 else in_format_1)(row) for number, row in enumerate(rows)]
    entries = [*zip((row.key.encode() for row in rows), values, strict=True), (b"url/1/broken", values[0][:30])]
    file = PartitionFile(tmp_path, 0, "topic", Decoder())
    file.apply([Record(offset, *entry) for offset, entry in enumerate(entries)])
    file.apply([Record(len(entries))])

    assert file.tables.urls_after(1, "", 100) == [Decoder().decode(value, UrlRow) for value in values]


def crawled_rows():
    partition = Partition()
    partition.order()
    (seed,) = partition.turn()
    partition.answer(seed, links=["a", "b", "c", "d", "e"])
    for request in partition.turn()[:4]:
        copy = StoredCopy(request.url.replace("/a", "/moved"), '"tag"', None, "text/html", "digest", 1.5, "essence")
        partition.report(request, links=["f"], stored=copy)
        partition.receive(Verdict(request.ticket, 1, product=request.url, reading="reading"))
    return partition.scheduler.state.tables.urls_after(1, "", 100)


def test_damage_that_shows_only_in_use_does_not_meet_the_next_process(tmp_path):
    file_at_offset_7(tmp_path)._db.close()
    with closing(sqlite3.connect(tmp_path / "0.db")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'scheduler_rows'").fetchone()
    with (tmp_path / "0.db").open("r+b") as raw:
        raw.seek((page - 1) * 4096)
        raw.write(b"\xff" * 4096)

    file = PartitionFile(tmp_path, 0, "topic-a", Decoder())
    with pytest.raises(sqlite3.DatabaseError, match="malformed"), file.discarded_if_damaged():
        list(file.tables.small_rows())
    assert PartitionFile(tmp_path, 0, "topic-a", Decoder()).offset == 0


@pytest.mark.parametrize("damage", ["DROP TABLE scheduler_rows", "INSERT INTO scheduler_rows VALUES ('inbox', x'00')"])
def test_damage_that_sqlite_does_not_call_so_is_discarded_too(tmp_path, damage):
    file = file_at_offset_7(tmp_path)
    file._db.executescript(damage)
    with pytest.raises((sqlite3.DatabaseError, UnreadableRecordError)), file.discarded_if_damaged():
        list(file.tables.small_rows())
    assert file.offset == 0


def test_a_full_disk_costs_no_file(tmp_path):
    file = file_at_offset_7(tmp_path)
    file._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.DatabaseError, match="full"), file.discarded_if_damaged():
        file._db.execute("INSERT INTO scheduler_rows VALUES ('large', zeroblob(100000))")
    assert PartitionFile(tmp_path, 0, "topic-a", Decoder()).offset == 7
