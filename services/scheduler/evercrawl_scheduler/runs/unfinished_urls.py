"""Names the URLs that a run leaves unfinished."""

from collections import Counter

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_scheduler.discovery.traps import is_parked
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlState

MAX_CHARACTERS = 4 * 2**20  # they go into one transaction. The rest are only counted


def name_unfinished(state: PartitionState, run: RunRow) -> int:
    """Returns how many it named."""
    if not run.total(UrlState.QUEUED, UrlState.RETRYING, UrlState.RELEASED, UrlState.UNJUDGED):
        return 0
    parked = {shape.id for shape in state.shapes[run.run_id].values() if is_parked(shape)}
    named, room = Counter[Outcome](), MAX_CHARACTERS
    for url, url_state, shape in state.tables.unfinished(run):
        if (room := room - len(url)) < 0:
            break
        outcome = Outcome.UNJUDGED if url_state == UrlState.UNJUDGED else Outcome.SKIPPED
        if url_state == UrlState.QUEUED and shape in parked:
            outcome = Outcome.CAPPED
        state.list_url(run, outcome, named[outcome], url)
        named[outcome] += 1
    return named.total()
