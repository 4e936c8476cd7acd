"""The full reading of an item, made once and compared many times."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from sys import intern
from typing import NamedTuple

from evercrawl_matching.codes import plain_brand
from evercrawl_matching.items import Item
from evercrawl_matching.reading.lexicon import Meaning, meanings_in
from evercrawl_matching.reading.measures import Measure, Pack
from evercrawl_matching.reading.sizes import sizes_in
from evercrawl_matching.reading.text import words_of
from evercrawl_matching.reading.wording import Wording

NOTHING: frozenset[str] = frozenset()

_CODE = re.compile(r"(?<![a-z\d])(?:(?:[a-z]{1,3}-)?[a-z]{1,6}|[a-z]{1,6}-)?\d[a-z\d]*(?:(?:[-.]|/(?!\w{6}))[a-z\d]+)*")
_NO_PUNCTUATION = str.maketrans("", "", "-/.")
_SHORTEST_NUMERIC_CODE = 4


class Code(NamedTuple):
    text: str
    words: tuple[str, ...]
    written: str


@dataclass(slots=True)
class Description:
    item: Item
    words: tuple[str, ...]  # of the name and the options, without measures
    telling: tuple[str, ...]  # each of those once, without fillers
    known: frozenset[str]  # also those of the brand, the MPN and the measures
    spelled: tuple[str, ...]  # all words as they were written, in order
    joined: str  # the same with no spaces
    codes: tuple[Code, ...]
    measures: tuple[Measure, ...]
    pack: Pack | None
    sizes: Mapping[str, frozenset[str]]
    traits: Mapping[str, frozenset[str]]  # by the lexicon's kind
    meanings: tuple[tuple[int, int, Meaning], ...]  # with their places in `words`
    brand: str | None
    brand_words: tuple[str, ...]
    gtin: str | None
    mpn: str | None
    price: float | None


def describe(wording: Wording) -> Description:
    item, words = wording.item, tuple(map(intern, wording.words))
    fillers, meanings = set[str](), []
    traits: dict[str, frozenset[str]] = {}
    for start, end, meaning in meanings_in(words):
        if meaning.kind == "filler":
            fillers.update(words[start:end])
        elif words[start] not in wording.brand_words:
            meanings.append((start, end, meaning))
            traits[meaning.kind] = traits.get(meaning.kind, NOTHING) | {meaning.name}
    mpn_words = words_of(wording.mpn) if wording.mpn else ()
    spelled = (*wording.brand_words, *map(intern, words_of(wording.folded.replace(".", " "))), *mpn_words)
    known = {*words, *wording.brand_words, *mpn_words}
    for measure in wording.measures:
        known.update((measure.number, f"{measure.amount:g}"))
    if wording.pack:
        known.add(str(wording.pack.pieces))
    codes = _codes(wording.rest)
    fillers.difference_update(*(code.words for code in codes))  # the "a" of "Pixel 7a"
    return Description(
        item=item,
        words=words,
        telling=tuple(word for word in dict.fromkeys(words) if word not in fillers),
        known=(frozen := frozenset(known)),
        spelled=spelled,
        joined="".join(spelled),
        codes=codes,
        measures=wording.measures,
        pack=wording.pack,
        sizes=sizes_in(wording.rest, frozen),
        traits=traits,
        meanings=tuple(meanings),
        brand=plain_brand(item.brand) if wording.brand_words else None,
        brand_words=wording.brand_words,
        gtin=wording.gtin,
        mpn=wording.mpn,
        price=float(item.price) if item.price and item.price.is_finite() and 1e-9 < item.price < 1e15 else None,
    )


def _codes(rest: str) -> tuple[Code, ...]:
    """What mixes letters with digits, and long numbers."""
    codes = {}
    for written in _CODE.findall(rest):
        text = written.translate(_NO_PUNCTUATION)
        if not text.isdecimal() or (len(text) >= _SHORTEST_NUMERIC_CODE and "." not in written):
            codes[text] = Code(text, tuple(map(intern, words_of(written))), written)
    return tuple(codes.values())
