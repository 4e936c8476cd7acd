"""Names the URLs that a run leaves unfinished."""

from collections import Counter

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_scheduler.discovery.traps import is_parked
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlState

MAX_CHARACTERS = 4 * 2**20  # they go into one transaction. The rest are only counted


def name_unfinished(state: PartitionState, run: RunRow) -> None:
    if not run.total(UrlState.QUEUED, UrlState.RETRYING, UrlState.RELEASED, UrlState.UNJUDGED):
        return
    parked = {shape.id for shape in state.shapes[run.run_id].values() if is_parked(shape)}
    named, room = Counter[Outcome](), MAX_CHARACTERS
    for url, url_state, shape in state.tables.unfinished(run.run_id):
        if (room := room - len(url)) < 0:
            return
        outcome = Outcome.UNJUDGED if url_state == UrlState.UNJUDGED else Outcome.SKIPPED
        if url_state == UrlState.QUEUED and shape in parked:
            outcome = Outcome.CAPPED
        state.list_url(run, outcome, named[outcome], url)
        named[outcome] += 1
