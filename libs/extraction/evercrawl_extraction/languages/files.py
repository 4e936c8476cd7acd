"""Loads the file of each language in `words/`, and the words of class names."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import product
from typing import Any

from evercrawl_extraction.languages.terms import Term

TABLES = {"signs", "multipliers"}
_PHRASE = r"\s*+(?>[^(),]|\([^(),]*\))++"


def load_language(file: Traversable) -> dict[str, Any]:
    try:
        language = tomllib.loads(file.read_text("utf-8"))
        for key in language.keys() - TABLES:
            if not re.fullmatch(
                rf"{_PHRASE}(?:,{_PHRASE})*", language[Term(key)] if type(language[key]) is str else ""
            ):
                raise ValueError(f"{key} must be one text of phrases, with commas between them and brackets in pairs")
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None
    return language


LANGUAGES = {
    file.name.removesuffix(".toml"): load_language(file)
    for file in sorted((files(__package__) / "words").iterdir(), key=str)
}
CLASS_NAMES: dict[str, str] = tomllib.loads((files(__package__) / "class_names.toml").read_text("utf-8"))


def phrases_in(text: str) -> Iterator[str]:
    """With each `(a|b)` spelt out."""
    for pattern in text.split(","):
        choices = (part.split("|") for part in re.split(r"[()]", pattern))
        yield from (" ".join("".join(parts).split()) for parts in product(*choices))
