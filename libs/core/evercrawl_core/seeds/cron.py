"""Cron schedules in a time zone."""

from datetime import UTC, datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from evercrawl_core.seeds.schedule_words import cron_from_words, is_in_words

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@lru_cache(maxsize=1000)
def clean_schedule(text: str) -> str:
    """Raises ValueError, with the cause, for a schedule that is malformed or never falls due."""
    fields = (
        cron_from_words(text) if is_in_words(text.strip()) else _NICKNAMES.get(text.strip().lower(), text)
    ).split()
    if len(fields) != 5:
        raise ValueError(f"needs 5 fields (minute, hour, day of month, month, day of week), not {len(fields)}")
    schedule = " ".join(fields)
    try:
        tick = next_tick(schedule, "UTC", 0)
    except CronSimError as error:
        raise ValueError(f"has a {str(error).lower()}") from None
    if tick is None:
        raise ValueError("never falls due")
    return schedule


@lru_cache(maxsize=1000)
def explain_schedule(schedule: str) -> str:
    return CronSim(schedule, datetime.now(UTC)).explain()


def clean_timezone(text: str) -> str:
    try:
        return _zones()[text.strip().lower()]
    except KeyError:
        raise ValueError("is not a time zone such as Europe/Madrid") from None


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def next_tick(schedule: str, timezone: str, after: float) -> float | None:
    return _tick_after_minute(schedule, timezone, after // 60 * 60)


@lru_cache(maxsize=1000)
def _tick_after_minute(schedule: str, timezone: str, after: float) -> float | None:
    ticks = (tick.timestamp() for tick in CronSim(schedule, datetime.fromtimestamp(after, ZoneInfo(timezone))))
    # In the hour that autumn repeats, cronsim's first answer can lie in the past.
    return next((tick for tick in ticks if tick > after), None)
