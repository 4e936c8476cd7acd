from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.runtime.kafka.progress import MAX_METADATA_BYTES, Checkpoint, Progress


def started_by_heir(checkpoint, offsets):
    heir = Progress(checkpoint)
    return {offset for offset in offsets if offset >= checkpoint.offset and heir.start(offset)}


@given(st.dictionaries(st.integers(0, 300), st.booleans(), min_size=1))
def test_the_next_owner_repeats_exactly_the_unfinished(is_finished):
    progress, offsets = Progress(), sorted(is_finished)
    for offset in offsets:
        assert progress.start(offset)
        if is_finished[offset]:
            progress.finish(offset)

    unfinished = {offset for offset in offsets if not is_finished[offset]}
    assert started_by_heir(progress.checkpoint(), [*offsets, 301]) == unfinished | {301}


def test_a_list_too_long_for_a_commit_repeats_more_and_loses_none():
    progress, offsets = Progress(), range(200_000)
    unfinished = {offset for offset in offsets if hash((offset,)) % 7 == 0}
    for offset in offsets:
        progress.start(offset)
        if offset not in unfinished:
            progress.finish(offset)

    checkpoint = progress.checkpoint()
    assert len(checkpoint.metadata) <= MAX_METADATA_BYTES
    assert started_by_heir(checkpoint, offsets) >= unfinished


def test_an_offset_that_an_operator_set_skips_nothing_after_it():
    assert started_by_heir(Checkpoint(5, "reset by hand"), range(8)) == {5, 6, 7}
