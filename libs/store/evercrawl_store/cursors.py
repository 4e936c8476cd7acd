"""A change's place in the order of storing. Cursors sort as text."""

import re

START = "0"
_CURSOR = re.compile(r"\d{12}-\d{3}|0{12}-\d{17}-[0-9a-f]{24}")


def cursor_at(slot: int, index: int) -> str:
    return f"{slot:012}-{index:03}"


def end_of(slot: int) -> str:
    """It sorts after each cursor of that slot, and before those of the next."""
    return f"{slot:012}-~"


def cursor_before_the_log(at: str, change_id: str) -> str:
    """For a change that format 1 stored. Those come first, by their time."""
    return f"{0:012}-{re.sub(r'[^0-9]', '', at)}-{change_id}"


def place_before_the_log(cursor: str) -> str | None:
    """The time and the id in such a cursor."""
    found = re.fullmatch(r"0{12}-(....)(..)(..)(..)(..)(..)(...)-(.+)", cursor)
    return "{}-{}-{}T{}:{}:{}.{}Z {}".format(*found.groups()) if found else None


def slot_of(cursor: str) -> int:
    return int(cursor[:12])


def clean_cursor(text: str) -> str:
    if text.strip() != START and not (text.isascii() and _CURSOR.fullmatch(text.strip())):
        raise ValueError(f"is not the cursor of a change, or {START} for the start")
    return text.strip()
