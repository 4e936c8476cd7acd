"""Loads the file of each language in `words/`, and the words of class names."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import product
from typing import Any

LANGUAGES: dict[str, dict[str, Any]] = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in sorted((files(__package__) / "words").iterdir(), key=str)
}
CLASS_NAMES: dict[str, str] = tomllib.loads((files(__package__) / "class_names.toml").read_text("utf-8"))


def phrases_in(text: str) -> Iterator[str]:
    """With each `(a|b)` spelt out."""
    for pattern in text.split(","):
        choices = (part.split("|") for part in re.split(r"[()]", pattern))
        yield from (" ".join("".join(parts).split()) for parts in product(*choices))
