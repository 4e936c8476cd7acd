import time

from confluent_kafka import KafkaError
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_scheduler.partition import file as partition_file
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.state.rows import InboxRow, UrlRow, UrlState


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
