"""Looks words up in lexicon.txt."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from evercrawl_matching.reading.text import fold, words_of


class Meaning(NamedTuple):
    kind: str
    name: str


def _read() -> dict[str, tuple[Meaning, ...]]:
    meanings: dict[str, tuple[Meaning, ...]] = {}
    for line in (files(__package__) / "lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            heading, spellings = line.split(":")
            kind, name = heading.split()
            for spelling in {" ".join(words_of(fold(one))) for one in spellings.split()}:
                meanings[spelling] = (*meanings.get(spelling, ()), Meaning(kind, name.replace("_", " ")))
    return meanings


_MEANINGS = _read()
_FIRST_WORDS = frozenset(spelling.split()[0] for spelling in _MEANINGS)
_PHRASE_STARTS = frozenset(spelling.split()[0] for spelling in _MEANINGS if " " in spelling)

# One spelling for each colour, and for the numerals of generations, so that the index finds "Blau II" for "blue 2".
RESPELLINGS = {
    **{word: all_of[0].name for word, all_of in _MEANINGS.items() if all_of[0].kind == "colour" and " " not in word},
    **dict(ii="2", iii="3", iv="4", vii="7", viii="8", generation="gen", mk="mark"),
}
_SIMILAR_COLOURS = """silver/grey silver/steel grey/steel graphite/grey graphite/black graphite/steel navy/blue
    ivory/white ivory/beige turquoise/blue turquoise/green cyan/blue burgundy/red khaki/green khaki/beige
    midnight/black midnight/blue midnight/navy starlight/white starlight/silver"""
SIMILAR_COLOURS = frozenset(frozenset(pair.split("/")) for pair in _SIMILAR_COLOURS.split())


def meanings_in(words: Sequence[str]) -> Iterator[tuple[int, int, Meaning]]:
    """Each meaning, with where its words start and end."""
    for place, word in enumerate(words):
        if word in _FIRST_WORDS:
            if word in _PHRASE_STARTS and (found := _MEANINGS.get(" ".join(phrase := words[place : place + 2]))):
                yield from ((place, place + len(phrase), meaning) for meaning in found)
            else:
                for meaning in _MEANINGS.get(word, ()):
                    yield place, place + 1, meaning
