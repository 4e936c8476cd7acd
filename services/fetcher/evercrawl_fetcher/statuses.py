"""What an HTTP status means for the crawl."""

import time
from datetime import UTC
from email.utils import parsedate_to_datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_fetcher.failure import FetchError

REDIRECTS = (301, 302, 303, 307, 308)
MAX_RETRY_AFTER = 24 * 3600.0


def failure_of(status: int, retry_after: str | None) -> FetchError | None:
    detail, wait = f"HTTP {status}", _seconds_to_wait(retry_after)
    if 200 <= status < 300:
        return None
    if status == 429 or (status == 503 and wait):
        return FetchError(Outcome.THROTTLED, detail, wait or 1.0)
    if status in (404, 410):
        return FetchError(Outcome.NOT_FOUND, detail)
    if status == 401:
        return FetchError(Outcome.LOGIN_REQUIRED, detail)
    if status in (402, 403, 407, 451):
        return FetchError(Outcome.BLOCKED, detail)
    return FetchError(Outcome.SERVER_ERROR if status >= 500 or status == 408 else Outcome.HTTP_ERROR, detail)


def _seconds_to_wait(header: str | None) -> float | None:
    if not header:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None
