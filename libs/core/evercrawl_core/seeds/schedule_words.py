"""Schedules in plain English, such as "every day at 02:30", as cron."""

import re

_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_STEP = re.compile(r"every (?:(\d{1,4}) ?)?(minute|min|hour|h)s?|(hour)ly")
_TIME = re.compile(r"(\d{1,2})(?:[:.h](\d\d))? ?(am|pm)?")
_MONTHLY = re.compile(r"month(?:ly)?(?: (?:on )?(?:the |day )?(\d{1,2})(?:st|nd|rd|th)?)?")
_AND = re.compile(r" ?(?:,(?: and)?|\band\b) ?")
EXAMPLES = '"every day at 02:30", "every monday at 8am" or "every 6 hours"'


def cron_from_words(text: str) -> str:
    """Raises ValueError, with the cause."""
    words = " ".join(text.lower().split()).replace("midnight", "0:00").replace("noon", "12:00")
    if step := _STEP.fullmatch(words):
        return _in_steps(int(step[1] or 1), is_hours=(step[2] or step[3]).startswith("h"))
    days, times = re.split(r"\bat |$", words, maxsplit=1)
    return f"{_times(times or '0:00')} {_days(re.sub(r'^(every|each|on) ', '', days).strip())}"


def _in_steps(step: int, *, is_hours: bool) -> str:
    """Cron starts each hour and each day anew, so any other step would be uneven."""
    whole, unit = (24, "hours") if is_hours else (60, "minutes")
    if not step or whole % step:
        raise ValueError(f"needs a number of {unit} that divides {whole}")
    field = "*" if step == 1 else "0" if step == whole else f"*/{step}"
    return f"0 {field} * * *" if is_hours else f"{field} * * * *"


def _times(text: str) -> str:
    hours, minutes = set(), set()
    for part in _AND.split(text):
        found = _TIME.fullmatch(part)
        if not found or int(found[2] or 0) > 59 or int(found[1]) > (12 if found[3] else 23):
            raise ValueError("has no time such as 02:30 or 8pm after at")
        hours.add(int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1]))
        minutes.add(int(found[2] or 0))
    if len(minutes) > 1:
        raise ValueError("needs its times at the same minute of the hour")
    return f"{minutes.pop()} {','.join(map(str, sorted(hours)))}"


def _days(text: str) -> str:
    if text in ("", "day", "daily", "night", "nightly"):
        return "* * *"
    if monthly := _MONTHLY.fullmatch(text):
        return f"{int(monthly[1] or 1)} * *"
    groups = {"weekday": "1-5", "weekend": "0,6", "week": "1", "weekly": "1"}
    names = groups | {name[:length]: str(number) for number, name in enumerate(_DAYS) for length in (3, 9)}
    try:
        return f"* * {','.join(names[part.removesuffix('s')] for part in _AND.split(text))}"
    except KeyError:
        raise ValueError(f"needs 5 fields of cron, or words such as {EXAMPLES}") from None
