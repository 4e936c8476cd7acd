"""Works out from the schedulers' heartbeats who owns each partition, and who keeps a copy of it.

All replicas read the same heartbeats in the same order, and no clock is asked. So they all come to the same result.
"""

import hashlib
import itertools
from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import lru_cache

from evercrawl_core.contracts.records.roster import Heartbeat

MISSED_BEATS = 10  # a replica is dead once another has sent so many since its last


@dataclass(frozen=True)
class Share:
    """What falls to one replica, as sets of partitions."""

    owned: Set[int] = frozenset()  # it serves these now
    due: Set[int] = frozenset()  # it should own these, once it has their copies
    kept: Set[int] = frozenset()  # it should have copies of these: the due ones, and those that it stands by for
    spare: Set[int] = frozenset()  # others keep these; one that leaves has none, since it may come back
    is_equipped: bool = False  # it is on the roster, with all the copies that it should have
    awaits_a_successor: bool = False  # it still owns partitions, and not every replica is leaving


class Roster:
    def __init__(self, partitions: int) -> None:
        self._partitions = partitions
        self._copies: dict[str, frozenset[int]] = {}
        self._last_beats: dict[str, Heartbeat] = {}
        self._heard_since: dict[str, Counter[str]] = {}  # by replica: the others' beats since its last

    def __contains__(self, replica: str) -> bool:
        return replica in self._copies

    def note(self, beat: Heartbeat) -> None:
        # One that was taken for dead has been out of touch, so its copies are not what it thinks.
        self._copies[beat.replica] = frozenset(beat.copies if beat.replica in self else ())
        self._last_beats[beat.replica] = beat
        for replica, heard in list(self._heard_since.items()):
            heard[beat.replica] += 1
            if heard[beat.replica] >= MISSED_BEATS and replica != beat.replica:
                del self._copies[replica], self._heard_since[replica], self._last_beats[replica]
        self._heard_since[beat.replica] = Counter()

    def share_of(self, replica: str) -> Share:
        """Only a replica with a copy owns a partition: a keeper if it can, or else any other."""
        staying = frozenset(one for one, beat in self._last_beats.items() if not beat.is_leaving)
        owned, due, kept, spare = (set[int]() for _ in range(4))
        for partition, keepers in enumerate(keepers_of(self._partitions, staying)):
            others = sorted(self._copies, key=lambda one: (one not in staying, _rank(partition, one)))
            able = [one for one in (*keepers, *others) if partition in self._copies[one]]
            able.sort(key=lambda one: partition in self._last_beats[one].troubled)
            for partitions, holds in (
                (owned, able[:1] == [replica]),
                (due, keepers[:1] == (replica,)),
                (kept, replica in keepers),
                (spare, replica in staying and replica not in keepers and set(keepers) <= set(able)),
            ):
                if holds:
                    partitions.add(partition)
        is_equipped = replica in self and kept <= self._copies[replica]
        return Share(owned, due, kept, spare, is_equipped, bool(owned and staying))


@lru_cache(maxsize=4)
def keepers_of(partitions: int, replicas: frozenset[str]) -> list[tuple[str, ...]]:
    """Each partition's owner and its standby. Both are spread evenly, and few change when a replica comes or goes."""
    pairs = sorted(itertools.product(range(partitions), replicas), key=lambda pair: _rank(*pair))
    owners = _spread(pairs, {})
    standbys = _spread(pairs, owners)
    return [tuple(role[one] for role in (owners, standbys) if role) for one in range(partitions)]


def _spread(pairs: list[tuple[int, str]], taken: Mapping[int, str]) -> dict[int, str]:
    """Rendezvous hashing with bounded loads: each partition gets its best pair whose replica still has room."""
    pairs = [(partition, replica) for partition, replica in pairs if taken.get(partition) != replica]
    partitions, replicas = ({pair[side] for pair in pairs} for side in (0, 1))
    chosen, load = dict[int, str](), Counter[str]()
    room = len(partitions) // max(len(replicas), 1)
    while len(chosen) < len(partitions):
        for partition, replica in pairs:
            if partition not in chosen and load[replica] < room:
                chosen[partition] = replica
                load[replica] += 1
        room += 1
    return chosen


@lru_cache(maxsize=4096)
def _rank(partition: int, replica: str) -> bytes:
    return hashlib.blake2s(f"{partition} {replica}".encode(), digest_size=8).digest()
