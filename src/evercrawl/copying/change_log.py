"""Copies the changes. Into a cluster that has none they keep their cursors.

Any other cluster has readers of its log, to whom these are not news. So the log there gets only what a rule has yet to
send. The rest goes before the log, where format 1's changes are: it is listed, and no notifier reads it.
"""

import json
from dataclasses import dataclass

from evercrawl.copying.rows import put_all
from evercrawl.copying.source import Source, StoredRow
from evercrawl_store.change_log import ChangeLog
from evercrawl_store.changes import ALL_SITES
from evercrawl_store.cursors import cursor_at, end_of, slot_of
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import CHANGES, Backend


@dataclass(frozen=True)
class LogPlan:
    head: int  # of the cluster's log, before the first try
    first: int  # the file's first slot that is added to it


@dataclass(frozen=True)
class MovedCursors:
    plan: LogPlan
    slots: dict[int, int]  # the cluster's for each of the file's

    @property
    def are_the_same(self) -> bool:
        return (self.plan.head, self.plan.first) == (0, 1) and all(old == new for old, new in self.slots.items())

    def of(self, cursor: str) -> str:
        slot = self.slots.get(slot_of(cursor))
        return end_of(self.plan.head) if slot is None else _in_slot(cursor, slot)


def plan_for(source: Source, head: int, has_rules: bool, sent_up_to: list[str]) -> LogPlan:
    if not (head or has_rules):
        return LogPlan(0, 1)
    unsent = (slot_of(cursor) + (cursor == end_of(slot_of(cursor))) for cursor in sent_up_to)
    return LogPlan(head, min(unsent, default=source.store.changes.head() + 1))


async def copy_changes(source: Source, target: Backend, plan: LogPlan) -> MovedCursors:
    early = (row for row in source.rows(CHANGES) if _goes_before_the_log(source, row, plan))
    await put_all(target, CHANGES, (_with_cursor(row, None) for row in early))
    file, log = source.database.file, ChangeLog(target, PartitionIndex(target))
    taken = {tuple(entries): slot for slot, entries in log.slots(plan.head + 1, None)}  # some by an earlier try
    slots = {}
    for old, entries in ChangeLog(file, PartitionIndex(file)).slots(plan.first, None):
        if (slot := taken.get(tuple(entries))) is None:
            await _put_rows(source, target, entries, tried := await log.fetch_head() + 1)  # before their slot
            slot = await log.append(entries, {entry.rsplit(" ", 2)[0] for entry in entries}, tried)
            if slot != tried:
                await _put_rows(source, target, entries, slot)
        else:
            await _put_rows(source, target, entries, slot)
        slots[old] = slot
    return MovedCursors(plan, slots)


async def _put_rows(source: Source, target: Backend, entries: list[str], slot: int) -> None:
    """An entry without rows reads as a change that has expired."""
    rows: list[StoredRow] = []
    for index, (site, at, change_id) in enumerate(entry.rsplit(" ", 2) for entry in entries):
        where = "scope IN (?, ?) AND minute = substr(?, 1, 16) AND place = ?", site, ALL_SITES, at, f"{at} {change_id}"
        found = () if site in source.left_out else source.rows(CHANGES, *where)
        rows += (_with_cursor(row._replace(stamp=row.stamp + slot), cursor_at(slot, index)) for row in found)
    await put_all(target, CHANGES, rows)


def _goes_before_the_log(source: Source, row: StoredRow, plan: LogPlan) -> bool:
    change = json.loads(row.value)
    return change["site"] not in source.left_out and slot_of(change.get("cursor") or end_of(0)) < plan.first


def _with_cursor(row: StoredRow, cursor: str | None) -> StoredRow:
    change = {name: value for name, value in json.loads(row.value).items() if name != "cursor"}
    return row._replace(value=json.dumps(change | ({"cursor": cursor} if cursor else {}), ensure_ascii=False))


def _in_slot(cursor: str, slot: int) -> str:
    return f"{slot:012}-{cursor.partition('-')[2]}"
