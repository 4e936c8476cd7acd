"""Which offsets of a partition are finished, in a form that a commit can carry to the next owner.

A commit holds the first unfinished offset. Its metadata tells which later ones are finished, or one slow
record would have everything behind it handled again after a crash.
"""

import base64
import zlib
from collections import deque
from dataclasses import dataclass
from itertools import accumulate, pairwise

MAX_METADATA_BYTES = 4000  # brokers refuse more than 4096


@dataclass(frozen=True)
class Checkpoint:
    offset: int
    metadata: str = ""

    def unfinished(self) -> tuple[int, int]:
        """How many records were taken and are unfinished, and the first offset that was not taken."""
        *offsets, horizon = _decode(self)
        return len(offsets), max(horizon, self.offset)


class Progress:
    def __init__(self, inherited: Checkpoint | None = None) -> None:
        *unfinished, horizon = _decode(inherited) if inherited else [0]
        self._started: dict[int, None] = {}  # an ordered set
        self._expected = deque(unfinished)
        self._horizon = horizon  # below it, whatever is neither started nor expected is finished
        self._last_seen = -1

    def start(self, offset: int) -> bool:
        """False for an offset that is finished or under way."""
        if offset <= self._last_seen:
            return False
        self._last_seen = offset
        while self._expected and self._expected[0] < offset:
            self._expected.popleft()  # it has expired from the topic
        if self._expected and self._expected[0] == offset:
            self._expected.popleft()
        elif offset < self._horizon:
            return False
        self._started[offset] = None
        self._horizon = max(self._horizon, offset + 1)
        return True

    def finish(self, offset: int) -> None:
        del self._started[offset]

    def is_first(self, offset: int) -> bool:
        return next(iter(self._started)) == offset

    def checkpoint(self) -> Checkpoint | None:
        if self._last_seen < 0:
            return None
        offsets = [*self._started, *self._expected, self._horizon]
        # Cutting the list short makes its last offset the horizon: that forgets some, and invents none.
        while len(metadata := _encode(offsets)) > MAX_METADATA_BYTES:
            offsets = offsets[: len(offsets) * 3 // 4]
        return Checkpoint(offsets[0], metadata)


def _encode(offsets: list[int]) -> str:
    if len(offsets) == 1:
        return ""
    steps = [offsets[0], *(later - earlier for earlier, later in pairwise(offsets))]
    return base64.b85encode(zlib.compress(" ".join(map(str, steps)).encode())).decode()


def _decode(checkpoint: Checkpoint) -> list[int]:
    try:
        offsets = list(accumulate(map(int, zlib.decompress(base64.b85decode(checkpoint.metadata)).split())))
    except (ValueError, zlib.error):
        offsets = []
    # Without metadata of ours, an operator may have set the offset, even to beyond the topic's end.
    return offsets if offsets[:1] == [checkpoint.offset] else [0]
