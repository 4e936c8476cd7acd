"""Caps what one process sends to one server, since thousands of shops may share it."""

import asyncio
import time

SHORTEST_WAIT = 0.005


class AddressPace:
    def __init__(self, rate: float) -> None:
        self._interval = 1 / rate
        self._free_at: dict[str, float] = {}

    async def wait(self, destination: str, host_interval: float) -> float:
        """Returns for how long. A request takes up no more than its host's interval, so a lone host keeps its rate."""
        now = time.monotonic()
        start = max(self._free_at.get(destination, now), now)
        self._free_at[destination] = start + min(self._interval, host_interval)
        if start - now > SHORTEST_WAIT:
            await asyncio.sleep(start - now)
        return start - now

    def forget_idle(self) -> None:
        now = time.monotonic()
        self._free_at = {destination: moment for destination, moment in self._free_at.items() if moment > now}
