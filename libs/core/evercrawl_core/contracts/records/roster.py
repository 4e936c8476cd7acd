"""The topic `scheduler-roster`: which schedulers are alive, and which partitions each could take over."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Heartbeat:
    replica: str
    token: int
    copies: list[int]
    is_leaving: bool = False
