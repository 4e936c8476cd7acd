"""Small words and signs that turn a name into another product's, though they weigh nothing as words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evercrawl_matching.comparing import accessories, amounts
from evercrawl_matching.comparing.pairs import Pair, comparable_prices

MAX_LENGTH = 300
ALIKE_PRICES = 1.5
_WORD = r"[^\W\d_]{3,}"
_WITH = re.compile(rf"\b(?:with|mit|con|avec|com|met|med|inkl|incl|z)\.? ({_WORD})")
_WITHOUT = re.compile(rf"\b(?:without|w/o|no|ohne|sin|sans|senza|sem|zonder|utan|uden|bez|exkl|excl)\.? ({_WORD})")
_LETTER_AFTER = re.compile(rf"\b({_WORD})[ -]([a-z])(?![\w/.'’&])")
_LETTER_BEFORE = re.compile(rf"(?<![\w/'’-])([a-z])-({_WORD})")
_SIGNED = re.compile(r"(?<![\w.,])([-+−])(\d+(?:[.,]\d+)?)")
_DIRECTION = re.compile(r"([\w-]+) (?:to|auf|zu|vers|naar) ([\w-]+)")


class _Marks(NamedTuple):
    having: set[str]
    lacking: set[str]
    letters: set[tuple[str, str]]  # a word, and the letter beside it
    signed: set[tuple[bool, str]]  # whether it is positive, and the number
    directions: set[tuple[str, str]]


def opposite_doubts(pair: Pair) -> Iterator[str]:
    ours, theirs = _marks(pair.product.item.name), _marks(pair.offer.item.name)
    for word in sorted((ours.having & theirs.lacking) ^ (ours.lacking & theirs.having)):
        yield f'one is with "{word}", and the other without'
    their_own = dict(sorted(theirs.letters - ours.letters))
    for word, letter in sorted(ours.letters - theirs.letters):
        if word in their_own:
            yield f'letters differ beside "{word}": {letter.upper()} and {their_own[word].upper()}'
    for is_positive, number in sorted(ours.signed - theirs.signed):
        if (not is_positive, number) in theirs.signed - ours.signed:
            yield f"the sign of {number} differs"
    for source, target in sorted(ours.directions - theirs.directions):
        if (target, source) in theirs.directions:
            yield f'one is "{source} to {target}", and the other the reverse'


def borrowed_gtin_doubts(pair: Pair) -> list[str]:
    """A shop may give a multipack, or an accessory, the GTIN of the product. A like price shows that it has not."""
    prices = comparable_prices(pair.product, pair.offer)
    if prices and max(prices) < min(prices) * ALIKE_PRICES:
        return []
    return [
        *filter(None, [amounts.pack_doubt(pair.product, pair.offer)]),
        *accessories.made_for(pair.product, pair.offer),
    ]


@lru_cache(maxsize=64)
def _marks(name: str) -> _Marks:
    text = name[:MAX_LENGTH].casefold()
    letters = {*_LETTER_AFTER.findall(text), *((word, letter) for letter, word in _LETTER_BEFORE.findall(text))}
    signed = {(sign == "+", number.replace(",", ".")) for sign, number in _SIGNED.findall(text)}
    return _Marks({*_WITH.findall(text)}, {*_WITHOUT.findall(text)}, letters, signed, {*_DIRECTION.findall(text)})
