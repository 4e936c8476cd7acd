import time

from evercrawl_core.contracts.codec import Decoder
from evercrawl_scheduler.partition import file as partition_file
from evercrawl_scheduler.partition.file import PartitionFile, claim_folder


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


def test_replicas_on_one_machine_get_a_folder_each(tmp_path):
    assert claim_folder(tmp_path) != claim_folder(tmp_path)
