"""Finds what stands in a cell for a missing value. As a pattern, an id or a market, it would pass for a value."""

from evercrawl_core.seeds.typed_text import NO, PLACEHOLDER, SPREADSHEET_ERROR, YES
from evercrawl_core.seeds.validation import excerpt

_ANSWERS = YES | NO | {"all", "any", "default"}


def fault_in_cell(field: str, text: str) -> str | None:
    """In words that follow the column's name."""
    if SPREADSHEET_ERROR.fullmatch(text):
        return f"is the error {text}"
    if PLACEHOLDER.fullmatch(text) and (field, text) != ("market", "NA"):  # North America
        return f"{excerpt(text)} looks like a placeholder; give a value, or leave the cell empty"
    if field in ("allow", "deny", "follow") and text.lower() in _ANSWERS:
        return f"{excerpt(text)} does not look like a pattern; leave the cell empty, or write [{excerpt(text)}]"
    return None
