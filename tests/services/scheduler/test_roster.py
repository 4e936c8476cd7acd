"""Replicas come and go, build the copies that the roster asks for, and delete those that it calls spare."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.contracts.records.roster import Heartbeat
from evercrawl_scheduler.partition.roster import MISSED_BEATS, Roster, keepers_of

PARTITIONS = 24
EVERYTHING = set(range(PARTITIONS))
names = st.text("0123456789abcdef", min_size=4, max_size=4)


class Schedulers:
    def __init__(self, *replicas):
        self.roster, self.copies, self.leaving = Roster(PARTITIONS), {one: set() for one in replicas}, set()
        self.beat(3)

    def beat(self, times=1, *, builds=True):
        for _ in range(times):
            for replica, copies in self.copies.items():
                self.roster.note(Heartbeat(replica, 0, sorted(copies), replica in self.leaving))
            for replica, copies in self.copies.items():
                share = self.roster.share_of(replica)
                copies -= share.spare
                copies |= share.kept if builds else set()

    def owners(self):
        owned = [(partition, one) for one in self.copies for partition in self.roster.share_of(one).owned]
        assert len(owned) == len(dict(owned)), "a partition has two owners"
        assert all(partition in self.copies[one] for partition, one in owned), "an owner lacks its copy"
        return dict(owned)


@settings(max_examples=40)
@given(st.sets(names, min_size=1, max_size=30))
def test_owners_are_even_and_each_partition_has_two_copies(replicas):
    schedulers = Schedulers(*replicas)
    loads = Counter(dict.fromkeys(replicas, 0)) + Counter(schedulers.owners().values())
    assert loads.total() == PARTITIONS
    assert max(loads.values()) - min(loads[one] for one in replicas) <= 1
    assert sum(map(len, schedulers.copies.values())) == PARTITIONS * min(len(replicas), 2)
    assert all(schedulers.roster.share_of(one).is_equipped for one in replicas)
    if len(replicas) > 2:
        assert max(map(len, schedulers.copies.values())) <= 2 * PARTITIONS / len(replicas) + 4


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["add", "kill", "stop"]), names), max_size=8))
def test_no_change_leaves_a_partition_waiting_for_a_copy(changes):
    schedulers = Schedulers("first", "second")
    for change, name in changes:
        victim = sorted(schedulers.copies)[int(name, 16) % len(schedulers.copies)]
        if change == "add" or len(schedulers.copies) == 1:
            schedulers.copies.setdefault(name, set())
        elif change == "kill":
            del schedulers.copies[victim]
        else:
            before = set(schedulers.copies[victim])
            schedulers.leaving.add(victim)
            schedulers.beat(builds=False)
            assert not schedulers.roster.share_of(victim).awaits_a_successor
            assert schedulers.copies[victim] == before
            schedulers.leaving.remove(victim)
            del schedulers.copies[victim]
        schedulers.beat(MISSED_BEATS, builds=False)
        assert schedulers.owners().keys() == EVERYTHING
        for _ in range(3):
            schedulers.beat()
            assert schedulers.owners().keys() == EVERYTHING


def test_replicas_that_stop_together_serve_on_until_the_last_one_has_their_partitions():
    schedulers = Schedulers(*"abcde")
    schedulers.leaving = set("bcde")
    schedulers.beat(builds=False)
    assert schedulers.owners().keys() == EVERYTHING
    assert any(schedulers.roster.share_of(one).awaits_a_successor for one in "bcde")
    schedulers.beat(2)
    assert set(schedulers.owners().values()) == {"a"}

    schedulers.leaving.add("a")
    schedulers.beat()
    assert not any(schedulers.roster.share_of(one).awaits_a_successor for one in "abcde")


def test_a_replica_is_dead_only_after_enough_beats_of_one_other_and_comes_back_without_its_copies():
    schedulers = Schedulers(*"abc")
    stale = schedulers.copies.pop("c")
    schedulers.beat(MISSED_BEATS - 1)
    assert "c" in schedulers.roster
    schedulers.beat()
    assert ("c" in schedulers.roster, schedulers.roster.share_of("c").spare) == (False, set())

    schedulers.roster.note(Heartbeat("c", 0, sorted(stale)))
    assert ("c" in schedulers.roster, schedulers.roster.share_of("c").owned) == (True, set())


def test_a_new_replica_moves_few_partitions_among_the_others():
    before, after = (keepers_of(240, frozenset(map(str, range(count)))) for count in (5, 6))
    assert sum(old[0] != new[0] != "5" for old, new in zip(before, after, strict=True)) < 40


def test_a_partition_leaves_a_replica_that_has_trouble_with_it_unless_no_other_has_a_copy():
    schedulers = Schedulers("a", "b")
    troubled = Heartbeat("a", 0, sorted(EVERYTHING), troubled=sorted(EVERYTHING))
    schedulers.roster.note(troubled)
    assert set(schedulers.owners().values()) == {"b"}
    schedulers.roster.note(Heartbeat("b", 0, []))
    assert schedulers.roster.share_of("a").owned == EVERYTHING
