import asyncio
import math
import time
from contextlib import suppress

from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership
from evercrawl_fetcher.connections import Connections
from evercrawl_fetcher.dependencies import Dependencies
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.host import Hosts
from evercrawl_fetcher.pace import Pace, PaceLimits
from evercrawl_fetcher.permits import Permit


def test_a_withdrawal_looks_only_at_the_hosts_of_its_run(monkeypatch):
    """No request gets its turn, so nothing is looked up or sent."""
    looked_at, reject_waiting = [], Pace.reject_waiting
    monkeypatch.setattr(Pace, "reject_waiting", lambda pace: (looked_at.append(pace), reject_waiting(pace)))
    monkeypatch.setattr(Connections, "destination_of", lambda *_: asyncio.sleep(0))

    async def wait_for_a_turn(hosts, number, permit):
        with suppress(FetchError):
            async with hosts.of(f"http://shop{number}.invalid/").visit(None, PaceLimits(3600, math.inf, 0, permit)):
                raise AssertionError

    async def withdraw():
        hosts, permit = Hosts(Ownership(time.monotonic()), Dependencies.of(Settings())), Permit()
        tasks = [asyncio.create_task(wait_for_a_turn(hosts, n, permit if n < 2 else Permit())) for n in range(50)]
        for _ in range(3):
            await asyncio.sleep(0)
        permit.is_withdrawn = True
        hosts.hand_back(permit)
        await asyncio.wait_for(asyncio.gather(*tasks[:2]), 30)
        return sum(task.done() for task in tasks)

    assert (asyncio.run(withdraw()), len(looked_at)) == (2, 2)
