"""The bounds of a span of time, as people type them."""

import re
from datetime import UTC, datetime, timedelta

from evercrawl_store.documents import rfc3339

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def clean_time_bound(text: str) -> str:
    """As the stored rows spell it, so that the two compare as text. Raises ValueError."""
    try:
        if ago := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            moment = datetime.fromisoformat(text.strip().upper())
        return str(rfc3339(moment.replace(tzinfo=moment.tzinfo or UTC)))
    except (ValueError, OverflowError):
        raise ValueError("is not a time such as 2027-01-31, 2027-01-31T18:00+01:00, or 7d for seven days ago") from None
