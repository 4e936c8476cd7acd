"""The topic `scheduler-roster`: which schedulers are alive, and which partitions each could take over."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Heartbeat:
    replica: str
    token: int
    copies: list[int]
    is_leaving: bool = False
    troubled: list[int] = field(default_factory=list)
