"""The quick first reading of an item, which is all that the index needs."""

import re
from dataclasses import dataclass
from functools import lru_cache

from evercrawl_core.web.barcodes import gtin_14
from evercrawl_matching.codes import LONGEST_FIELD, plain_brand, plain_mpn
from evercrawl_matching.items import Item
from evercrawl_matching.reading.lexicon import RESPELLINGS
from evercrawl_matching.reading.measures import Measure, Pack, take_measures
from evercrawl_matching.reading.text import fold, words_of

MOST_OPTIONS = 6

_PLUS = re.compile(r"\+(?<=[a-z\d]{2}\+)(?<!\d{4}\+)(?![+\w])")  # "S23+", but not the energy class "A+"
_DECIMAL_COMMA = re.compile(r",(?<=\d,)(?=\d\d?(?!\d))")
_IDLE_ZERO = re.compile(r"\.(?<=\d\.)0(?![\d.])")
_CODE = re.compile(r"\b(?:[a-z]+\d|\d+[a-z])[a-z\d]*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")


@dataclass(slots=True)
class Wording:
    item: Item
    folded: str  # the name with the options
    rest: str  # the same without measures and pack
    words: list[str]  # of the rest
    measures: tuple[Measure, ...]
    pack: Pack | None
    brand_words: tuple[str, ...]
    gtin: str | None
    mpn: str | None

    def indexed_text(self) -> str:
        """The same for every spelling of a size."""
        words = [word for word in self.brand_words if word not in self.words] + self.words
        if self.mpn and self.mpn not in "".join(words):
            words += words_of(self.mpn)
        words += [code for code in _CODE.findall(self.rest.replace("-", "")) if len(code) > 4]  # to count for more
        words += [f"{measure.amount:g}" for measure in self.measures]
        if self.pack and self.pack.pieces > 1:
            words.append(str(self.pack.pieces))
        return " ".join(words)


def read_wording(item: Item) -> Wording:
    folded = " ; ".join([fold(item.name), *(fold(one[:LONGEST_FIELD]) for one in item.options[:MOST_OPTIONS])])
    rest, measures, pack = take_measures(folded)
    if item.quantity:
        _, stated, stated_pack = take_measures(fold(item.quantity[:LONGEST_FIELD]))
        named = {measure.dimension for measure in measures}  # the name wins, as the other may be a pack's total
        measures, pack = measures + tuple(one for one in stated if one.dimension not in named), pack or stated_pack
    rest = _ORDINAL.sub("", _IDLE_ZERO.sub("", _DECIMAL_COMMA.sub(".", _PLUS.sub(" plus ", rest))))
    words = [RESPELLINGS.get(word, word) for word in words_of(rest)]
    gtin = gtin_14(item.gtin[:LONGEST_FIELD]) if item.gtin else None
    brand_words = _brand_words(item.brand[:LONGEST_FIELD]) if item.brand else ()
    return Wording(item, folded, rest, words, measures, pack, brand_words, gtin, plain_mpn(item.mpn))


@lru_cache(maxsize=4096)
def _brand_words(brand: str) -> tuple[str, ...]:
    return tuple(RESPELLINGS.get(word, word) for word in words_of(fold(brand))) if plain_brand(brand) else ()
