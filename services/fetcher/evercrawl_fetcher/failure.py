"""How a fetch ends without a page."""

from evercrawl_core.contracts.outcomes import Outcome


class FetchError(Exception):
    def __init__(self, outcome: Outcome, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail[:500]
        self.retry_after = retry_after


class PartitionRevokedError(FetchError):
    def __init__(self) -> None:
        super().__init__(Outcome.NOT_NOW, "the fetcher is giving up the partition")


def not_now(why: str, retry_after: float | None = None) -> FetchError:
    return FetchError(Outcome.NOT_NOW, why, retry_after)
