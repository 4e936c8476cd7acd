"""Asks less of a Cassandra that has become slow. Otherwise timeouts bring repeats, which make it slower still."""

from statistics import median_low
from typing import Any

from cassandra.policies import (
    ConstantSpeculativeExecutionPolicy,
    DCAwareRoundRobinPolicy,
    SpeculativeExecutionPolicy,
    TokenAwarePolicy,
)

FEWEST_CALLS, MOST_CALLS = 4, 128
SLOW_SECONDS = 0.2  # a conditional write takes four rounds, and Cassandra allows each 2 s
SECOND_TRY_SECONDS = 0.5
SPARE_CALLS = 3
_STEP = 1.05


class Load(SpeculativeExecutionPolicy):  # type: ignore[misc]
    """It goes by the median time of a call, which one frozen node of three does not move."""

    def __init__(self) -> None:
        self.calls = float(MOST_CALLS)  # how many may be open at once
        self._median = SLOW_SECONDS / 2

    def note(self, seconds: float) -> None:
        median = self._median * (_STEP if seconds > self._median else 1 / _STEP)
        self._median = min(max(median, SLOW_SECONDS / 4), 3 * SLOW_SECONDS)  # bounded, so that it turns soon
        calls = self.calls / _STEP if self._median > SLOW_SECONDS else self.calls + 1 / 4
        self.calls = min(max(calls, FEWEST_CALLS), MOST_CALLS)

    @property
    def patience(self) -> float:
        """After this long a call goes to another node too. Without that, a frozen node holds up all that it gets."""
        return max(SECOND_TRY_SECONDS, 5 * self._median)

    def new_plan(self, keyspace: str, statement: Any) -> Any:
        return ConstantSpeculativeExecutionPolicy(self.patience, 2).new_plan(keyspace, statement)


class SilentNodesLast(TokenAwarePolicy):  # type: ignore[misc]
    """The driver takes a frozen node for up for as long as a minute. But its unanswered calls give it away at once."""

    def __init__(self) -> None:
        super().__init__(DCAwareRoundRobinPolicy())
        self.session: Any = None

    def make_query_plan(self, working_keyspace: str | None = None, query: Any = None) -> list[Any]:
        nodes = list(super().make_query_plan(working_keyspace, query))
        if len(nodes) > 1 and self.session and (pools := self.session.get_pool_state()):
            open_calls = {node: sum(pool["in_flights"]) for node, pool in pools.items()}
            limit = 2 * median_low(open_calls.values()) + SPARE_CALLS
            nodes.sort(key=lambda node: open_calls.get(node, 0) > limit)
        return nodes
