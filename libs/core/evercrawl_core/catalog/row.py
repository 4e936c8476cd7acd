"""A loosely typed row, from which each field is taken by its own name."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TypeVar

from evercrawl_core.catalog.keys import keys_among
from evercrawl_core.seeds.typed_text import PLACEHOLDER, SPREADSHEET_ERROR, trimmed
from evercrawl_core.seeds.validation import excerpt

T = TypeVar("T")
_LONGEST_PLACEHOLDER = 16


class ProductRow:
    def __init__(self, row: Mapping[str, object]) -> None:
        self.keys = keys_among(tuple(row))
        self._row = row

    def filled(self, field: str) -> list[tuple[str, object]]:
        """The field's keys that have a value, each with it."""
        keys = self.keys.by_field.get(field, ())
        return [(key, value) for key in keys if (value := _present(self._row[key], field)) is not None]

    def get(self, field: str, clean: Callable[[object], T]) -> T | None:
        for key in self.keys.by_field.get(field, ()):
            if (value := _present(self._row[key], field)) is not None:
                return self.cleaned(key, value, clean)
        return None

    def cleaned(self, key: str, value: object, clean: Callable[[object], T]) -> T:
        """An error keeps its class, and gains the key and the value."""
        try:
            if isinstance(value, str):
                if value[0] == "#" and SPREADSHEET_ERROR.fullmatch(value):
                    raise ValueError("is a spreadsheet's error; mend the formula, or empty the cell")
                if "\ufffd" in value and not self.keys.is_an_offer:
                    raise ValueError("holds bytes that are not UTF-8; save the file as CSV UTF-8, or as xlsx")
            return clean(value)
        except ValueError as error:
            shown = float(value) if isinstance(value, Decimal) and value.is_finite() else value
            raise type(error)(f"{excerpt(key)[1:-1]}: {excerpt(shown)} {error}") from None


def _present(value: object, field: str) -> object:
    if isinstance(value, str):
        text = trimmed(value)
        is_a_word = field in ("name", "brand", "color", "size") and text.isalpha() and text not in ("nan", "NaN")
        is_nothing = len(text) <= _LONGEST_PLACEHOLDER and PLACEHOLDER.fullmatch(text)
        # NAN is a brand, and Blank a colour.
        return None if not text or (is_nothing and (not is_a_word or text.lower() in ("null", "none"))) else text
    if isinstance(value, list) and not value:
        return None
    return None if isinstance(value, float) and value != value else value  # pandas' empty cell
