"""Schedules in plain English, such as "every day at 02:30", as cron."""

import re

EXAMPLES = '"every day at 02:30", "every monday at 8am" or "every 6 hours"'
_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAY_NUMBERS = {name[:length]: number for number, name in enumerate(_DAYS) for length in (3, 4, 5, 9)}
_DAY_GROUPS = {"weekday": "1-5", "weekend": "0,6"}
_PERIODS = {"": "* * *", "day": "* * *", "week": "* * 1", "month": "1 * *", "quarter": "1 */3 *", "year": "1 1 *"}
_COUNTS = {"once": 1, "twice": 2, "three times": 3, "four times": 4}
_HALVES = {"morning": "am", "afternoon": "pm", "evening": "pm"}
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th"}
# Each is replaced in turn, which leaves one way to say each thing.
_SYNONYMS = {
    r"\b([ap])\.m\b\.?|(?<=\d)([ap])\.m\b\.?": r"\1\2m",
    r" o'?clock\b|\.$": "",
    r"\b(12 ?)?midnight\b": "00:00am",
    r"\b(12 ?)?(noon|midday)\b": "12:00pm",
    r"\bhalf(?: an)?[ -]hour(ly)?\b": "30 minutes",
    r"\b(work|working |business )days?\b": "weekday",
    r"\b(daily|everyday)\b": "day",
    r"\bnightly\b": "day night",
    r"\bannually\b": "year",
    r"\b(hour|week|month|quarter|year)ly\b": r"\1",
    r"\b(every|each|on|of|the|in|an?|per)\b": " ",
    r"\s*(,\s*and\b|,|&|\band\b)\s*": ",",
    r"\s*(-|–|\b(to|through|thru)\b)\s*": "-",
    r"\bfrom\b": " ",
    r"\s+": " ",
}
_STARTS_WITH_A_TIME = re.compile(r"\d{1,2}(:\d\d|([.h]\d\d)? ?([ap]\.?m\b|o'?clock)|st|nd|rd|th| times)", re.IGNORECASE)
# "Every second monday" means every other one, which cron cannot say.
_SKIPS = re.compile(r"\b(every|each) (second|third|fourth|[2-9](nd|rd|th)) (?!of\b)(?!\w+ of\b)(?!at\b)")
_COUNT = re.compile(rf"({'|'.join(_COUNTS)}|\d{{1,2}}(?= times))(?: times)? (?=hour|day|week|month|quarter|year)")
_STEP = re.compile(r"(?:(\d{1,4}) ?)?(minute|min|hour|hr|h)s?\b(?: at (?::|minute )(\d\d?)| at (\d\d?) past)?")
_TIME = re.compile(r"(\d{1,2})(?:[:.h](\d\d))? ?(am|pm)?")
_ANY_TIME, _PLAIN_TIME = r"\d+(?:[:.h]\d+)? ?(?:am|pm)?", r"\d+(?:[:.h]\d+ ?(?:am|pm)?| ?(?:am|pm))"
_TIMES = re.compile(rf"\bat ({_ANY_TIME}(?:,(?:at )?{_ANY_TIME})*)\b|\b({_PLAIN_TIME}(?:,{_ANY_TIME})*)\b")
_PART_OF_DAY = re.compile(r"\b(?:at )?(morning|afternoon|evening|night)s?\b")
_DATE = re.compile(r"(?:day )?(\d{1,2})(?:st|nd|rd|th)?(?: day)?|(last)(?: day)?")


def is_in_words(text: str) -> bool:
    return text[:1].isalpha() or bool(_STARTS_WITH_A_TIME.match(text))


def cron_from_words(text: str) -> str:
    """Raises ValueError, with the cause."""
    words = text.lower().strip()
    if len(words) > 200 or _SKIPS.search(words):
        raise _not_understood()
    for pattern, replacement in _SYNONYMS.items():
        words = re.sub(pattern, replacement, words).strip()
    count = _COUNT.match(words)
    words = words[count.end() :] if count else words
    schedule = _in_steps(words) or _at_times(words)
    if count and (_COUNTS.get(count[1]) or int(count[1])) != _runs_in(words, schedule):
        raise ValueError('needs its times or days named, as in "twice a day at 8:00 and 20:00"')
    return schedule


def _not_understood() -> ValueError:
    return ValueError(f"needs 5 fields of cron, or words such as {EXAMPLES}")


def _runs_in(words: str, schedule: str) -> int:
    """In the period that the words start with."""
    _, hours, dates, _, weekdays = schedule.split()
    if words.startswith("hour"):
        return 1
    days = 1 if words.startswith("day") else 0 if "-" in weekdays else (dates + weekdays).count(",") + 1
    return days * (hours.count(",") + 1)


def _in_steps(words: str) -> str | None:
    """Cron starts each hour and each day anew, so a step that does not divide them would be uneven."""
    if not (found := _STEP.search(words)) or re.search(r"(\w|\bat )$", words[: found.start()]):
        return None
    step, is_hours, minute = int(found[1] or 1), found[2].startswith("h"), found[3] or found[4]
    whole, unit = (24, "hours") if is_hours else (60, "minutes")
    if not step or whole % step:
        raise ValueError(f"needs a number of {unit} that divides {whole}")
    if minute and not is_hours:
        raise _not_understood()
    field, rest = "*" if step == 1 else "0" if step == whole else f"*/{step}", _without(found, words)
    days = "* * *" if rest in ("", "day") else f"* * {_weekdays(rest)}"
    return f"{int(minute or 0)} {field} {days}" if is_hours else f"{field} * {days}"


def _at_times(words: str) -> str:
    if not words:
        raise _not_understood()
    part_of_day = None
    if part := _PART_OF_DAY.search(words):
        part_of_day, words = part[1], _without(part, words)
    found = _TIMES.search(words)
    if not found and (part_of_day in _HALVES or re.search(r"\bat\b", words)):
        raise ValueError("has no time such as 02:30 or 8pm after at")
    times = _times((found[1] or found[2]).replace("at ", ""), part_of_day) if found else "0 0"
    return f"{times} {_days(_without(found, words) if found else words)}"


def _without(found: re.Match[str], words: str) -> str:
    return f"{words[: found.start()].strip(' ,')} {words[found.end() :].strip(' ,')}".strip()


def _times(text: str, part_of_day: str | None) -> str:
    hours, minutes = set(), set()
    for part in text.split(","):
        found = _TIME.fullmatch(part.strip())
        if not found or int(found[2] or 0) > 59 or int(found[1]) > (12 if found[3] else 23):
            raise ValueError("has no time such as 02:30 or 8pm after at")
        hour, half = int(found[1]), found[3] or _half_of(found[1], part_of_day)
        hours.add(hour % 12 + 12 * (half == "pm") if half and hour <= 12 else hour)
        minutes.add(int(found[2] or 0))
    if len(minutes) > 1:
        raise ValueError("needs its times at the same minute of the hour")
    return f"{minutes.pop()} {','.join(map(str, sorted(hours)))}"


def _half_of(hour: str, part_of_day: str | None) -> str | None:
    if part_of_day == "night":  # it lies in both
        return "pm" if hour in ("7", "8", "9", "10", "11") else "am"
    return _HALVES.get(part_of_day or "")


def _days(text: str) -> str:
    """The last three fields."""
    text = re.sub(r"^1 (?=(day|week|month|year)$)", "", text)
    if period := _PERIODS.get(text.removesuffix("s")):
        return period
    if monthly := re.search(r"\bmonth\b", text):
        return _days_of_a_month(_without(monthly, text), may_be_bare=monthly.start() == 0)
    if re.fullmatch(r"(,?\d{1,2}(st|nd|rd|th))+", text):
        return _days_of_a_month(text, may_be_bare=False)
    return "* * " + _weekdays(re.sub(r"^(week|day)\b[ ,]|[ ,]week$", "", text))


def _days_of_a_month(text: str, *, may_be_bare: bool) -> str:
    """A bare number before the word, as in "every 2 month", is no date."""
    text = re.sub(r"[a-z]+", lambda word: _ORDINALS.get(word[0], word[0]), text)
    if (nth := re.fullmatch(r"(?:([1-4])(?:st|nd|rd|th)|last) (\w+)", text)) and nth[2] in _DAY_NUMBERS:
        return f"* * {_DAY_NUMBERS[nth[2]]}{f'#{nth[1]}' if nth[1] else 'L'}"
    dates = [found for part in text.split(",") if (found := _DATE.fullmatch(part))]
    if len(dates) <= text.count(",") or (text.isdigit() and not may_be_bare):
        raise _not_understood()
    return f"{','.join(dict.fromkeys('L' if date[2] else str(int(date[1])) for date in dates))} * *"


def _weekdays(text: str) -> str:
    fields = []
    for part in re.split("[ ,/]", text):
        names = [name.removesuffix("s") for name in part.split("-")]
        if len(names) == 1 and names[0] in _DAY_GROUPS:
            fields.append(_DAY_GROUPS[names[0]])
        elif len(names) > 2 or not all(name in _DAY_NUMBERS for name in names):
            raise _not_understood()
        else:
            first, last = _DAY_NUMBERS[names[0]], _DAY_NUMBERS[names[-1]]
            around = (str(day % 7) for day in range(first, first + (last - first) % 7 + 1))
            fields += [f"{first}-{last}"] if first < last else around
    return ",".join(dict.fromkeys(fields))
