"""Notices the offers that a URL has lost, and has it asked for a few runs more, so that the evidence can repeat."""

from evercrawl_core.outcomes import Outcome
from evercrawl_core.records import Absence
from evercrawl_core.seed_parts import market_of
from evercrawl_core.topics import Topic
from evercrawl_scheduler.rows import RunRow, UrlRow
from evercrawl_scheduler.state import State

MAX_MISSES = 5  # the writer needs two of them in complete runs


def note_offers(state: State, run: RunRow, row: UrlRow, outcome: Outcome, found: list[str]) -> None:
    """Only for an answer that tells what the URL holds."""
    held = dict.fromkeys(found, 0)
    missed = {offer_id: misses + 1 for offer_id, misses in row.offers.items() if offer_id not in held}
    if missed:
        market = market_of(state.options_of(run))
        state.emit(Topic.PRODUCTS, Absence(run.site, run.run_id, row.url, market, outcome, list(missed)))
    row.offers = held | {offer_id: misses for offer_id, misses in missed.items() if misses < MAX_MISSES}


def needs_another_look(row: UrlRow) -> bool:
    return any(row.offers.values())
