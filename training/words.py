"""Puts a text into another language's phrases, or into words that no language has."""

import random
import re
from functools import cache

from evercrawl_extraction.languages.files import LANGUAGES, phrases_in
from evercrawl_extraction.languages.lexicon import UNSPACED, said
from evercrawl_extraction.languages.signs import MULTIPLIERS, sign_of
from evercrawl_extraction.languages.terms import Term

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def made_unknown(text: str) -> str:
    """Letters become Armenian ones. Numbers, codes and the signs of currencies stay."""

    def word(found: re.Match[str]) -> str:
        is_a_sign = sign_of(found[0]) or text[found.end() : found.end() + 1] == "$" or found[0] in MULTIPLIERS
        if is_a_sign or any(map(str.isdigit, found[0])):
            return found[0]
        return "".join(chr((0x531 if letter.isupper() else 0x561) + ord(letter.lower()[0]) % 36) for letter in found[0])

    return _WORD.sub(word, text)


def translated(text: str, language: str) -> str:
    """Its known phrases become that language's, and its other words unknown ones."""
    parts, position = [], 0
    for hit in said(text).hits:
        if (
            hit.start >= position
            and (own := phrases(language, hit.term))
            and not re.search(r"\d", text[hit.start : hit.end])
        ):
            parts += [made_unknown(text[position : hit.start]), random.Random(text).choice(own)]
            position = hit.end
    return "".join([*parts, made_unknown(text[position:])])


@cache
def phrases(language: str, term: Term) -> list[str]:
    written = LANGUAGES[language].get(term)
    return (
        [phrase.replace("*", "").replace("#", "30" if term == Term.LOWEST else "3") for phrase in phrases_in(written)]
        if written
        else []
    )
