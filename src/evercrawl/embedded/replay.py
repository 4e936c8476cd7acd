"""Sends one machine's dead letters round its ring again."""

from collections.abc import Iterable
from pathlib import Path

import uvloop

from evercrawl.embedded.database import Database
from evercrawl.embedded.dead_letters import record_in
from evercrawl.embedded.ring import Ring
from evercrawl.embedded.spool import Spool
from evercrawl.topology import stages_of_one_machine
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.errors import BadRecordError, FatalError
from evercrawl_core.runtime.settings import load_settings
from evercrawl_fetcher.service import Browser


def spool_replays(db: Path, letters: Iterable[tuple[int, DeadLetter]]) -> int:
    """The next ring that runs on the file takes them, or the one that runs now."""
    spool, count = Spool(db), 0
    for number, letter in letters:
        try:
            record_in(letter)
        except BadRecordError as error:
            raise FatalError(f"The record of dead letter {number} cannot be read: {error}.") from None
        spool.leave_replay(number, letter)
        count += 1
    return count


def run_replays(db: Path) -> None:
    """It starts no run. Raises InUseError where another process holds the file."""

    async def turn(database: Database) -> None:
        async with Ring(database).running(stages_of_one_machine(Browser.IF_POSSIBLE), load_settings()) as ring:
            await ring.turn_until(lambda: not database.spool.has_replays())
            await ring.off_ring.catch_up()

    with Database(db) as database:
        uvloop.run(turn(database))
