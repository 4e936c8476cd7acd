"""A run as the writer and the monitor are told of it."""

from datetime import UTC, datetime

from evercrawl_core.contracts.records.status import RunStatus
from evercrawl_scheduler.runs.result import RunResult
from evercrawl_scheduler.state.rows import RunRow, UrlState


def status_record(run: RunRow, result: RunResult, ended_at: float | None) -> RunStatus:
    return RunStatus(
        site=run.site,
        run_id=run.run_id,
        seed_ids=list(run.seed_ids),
        url=run.url,
        state=result.state,
        reason=result.reason,
        causes=result.causes,
        started_at=datetime.fromtimestamp(run.started_at, UTC),
        ended_at=None if ended_at is None else datetime.fromtimestamp(ended_at, UTC),
        counts=dict(run.counts),
        dropped_links=dict(run.dropped_links),
        capped=dict(run.capped),
        rule_matches=dict(run.rule_matches),
        rule_misses=dict(run.rule_misses),
        waiting=run.total(UrlState.QUEUED, UrlState.RETRYING),
        in_flight=run.total(UrlState.RELEASED, UrlState.UNJUDGED),
        version=run.version,
        advice=result.advice,
        from_feed=run.feed.published if run.feed else 0,
    )
