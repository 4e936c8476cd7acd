"""Opens a run for a seed that falls due, or joins the seed to a run that does the same work."""

from dataclasses import replace
from datetime import UTC, datetime

from evercrawl_core.contracts.records.requests import Access
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.seeds.request_options import access_of, without_labels
from evercrawl_core.web.urls import digest, host_of
from evercrawl_scheduler.feeds.feed_reader import expected_feed
from evercrawl_scheduler.frontier.admission import Admission
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedStage, Priority, Recall, RunRow, SeedRow


def start_or_join(
    state: PartitionState, admission: Admission, row: SeedRow, tick: float, peers: list[RunRow], now: float
) -> RunRow:
    """`peers` are the open runs of the seed's host; a new run is added to them."""
    run = next((run for run in peers if _may_join(state, run, row)), None)
    if run is None:
        run = RunRow(_run_id(row, tick), row.site, row.seed.url, [], [], state.clock.wall, now, [host_of(row.seed.url)])
        run.feed = expected_feed(row)
        state.runs[run.run_id] = run
        peers.append(run)
    run.seed_numbers.append(row.seed_number)
    run.seed_ids.append(row.seed_id)
    run.joined_at = now
    for url in row.seed.watch:
        admission.admit(run, url, Priority.KNOWN_PRODUCT)
    if not row.seed.watch:
        run.recalls.append(Recall(row.seed_number))
        admission.admit(run, row.seed.url, Priority.SEED, finder=row.seed_number)
    state.save(run)
    return run


def _run_id(row: SeedRow, tick: float) -> str:
    stamp = datetime.fromtimestamp(tick, UTC).strftime("%Y%m%dT%H%M%SZ")
    count = row.runs % 256  # keeps the runs of one second in order
    return f"{stamp}-{count:02x}{digest(row.seed_id, str(row.seed_number), str(row.runs))[:12]}"


def _may_join(state: PartitionState, run: RunRow, row: SeedRow) -> bool:
    if run.feed and run.feed.stage not in (FeedStage.READING, FeedStage.REFUSED):
        return False  # it follows no more links
    first = state.first_seed(run)
    return run.stop_reason is None and first.state == SeedState.ACTIVE and _options(first) == _options(row)


def _options(row: SeedRow) -> tuple[Seed, Access]:
    seed = replace(row.seed, market=row.market, url="", id=None, scheduler=None, timezone="UTC", spread=0)
    return without_labels(seed), access_of(row.seed, row.sealed)
