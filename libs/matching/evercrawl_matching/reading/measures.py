"""Finds the sizes and the pack in a name, whatever their units."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from evercrawl_matching.reading.units import NAMED_PACKS, PACK_OF, PACK_WORDS, PIECE_WORDS, UNITS, Unit


class Measure(NamedTuple):
    dimension: str
    amount: float  # in the dimension's base unit
    number: str  # as it was written
    symbol: str

    def __str__(self) -> str:
        return f"{self.number} {self.symbol}"


class Pack(NamedTuple):
    pieces: int
    is_multiple: bool  # of something that is sold alone, as six cans are and sixty tablets are not


def _any_of(words: Iterable[str]) -> str:
    """Grouped by first letter, which spares most of the tries."""
    rests: dict[str, list[str]] = {}
    for word in sorted(words, key=lambda word: (-len(word), word)):
        rests.setdefault(word[0], []).append(re.escape(word[1:]).replace(r"\ ", "[ -]"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in rests.items())


_MEASURE = re.compile(
    r"(?=[\d.])(?<![a-z\d])(?<!\d[.,])(?:(?P<before>\d{1,3}) ?[x*] ?)?"
    r"(?P<number>[1357]/(?:[248]|16)|\d 000|\d{1,6}(?:[.,]\d{1,3})?|(?<![^ ])\.\d{1,3})"
    rf"(?:[ -]?(?P<unit>fl\.? ?oz|{_any_of(UNITS)})|-?in|(?: in\.))"
    r"(?: ?[x*] ?(?P<after>\d{1,3})(?![\w.,])|(?![^\W_]))"
)
_PACK = re.compile(
    r"(?=\d)(?<![a-z\d])(?<!\d[.,])(?:(?P<times>[1-9]\d?) ?[x*] ?)?(?P<pieces>\d{1,4})"
    rf"(?:(?:er)?[ -]?(?:(?P<pack>{_any_of(PACK_WORDS)})|{_any_of(PIECE_WORDS)})(?!\w)(?! of \d)|er\b)"
)
_PACK_OF = re.compile(rf"\b(?:(?:{_any_of(PACK_OF)}) ?(\d{{1,3}})(?![\d.,]\d)|({_any_of(NAMED_PACKS)}))\b")
_TIMES = re.compile(r"^(\d{1,2}) ?x (?!\d)|(?<![\d ]) [x*] ?([2-9]|[1-4]\d)$")
_HAS_PACK_WORD = re.compile("|".join({name.split()[0] for name in [*PACK_OF, *NAMED_PACKS]} - {""}))
_NO_MEASURE = re.compile(r"[2-5]g|\d{3}[1-9]m|\d\d[1-9]0m")  # phone networks, and models such as 4210M
_SOLD_IN_PACKS = frozenset(["mass", "volume", "capacity"])
_INCHES = UNITS["inch"]


def take_measures(folded: str) -> tuple[str, tuple[Measure, ...], Pack | None]:
    """The text that is left, the measures, and the pack."""
    measures: dict[tuple[str, float], Measure] = {}
    packs: list[Pack] = []

    def take_measure(found: re.Match[str]) -> str:
        if _NO_MEASURE.fullmatch(found[0]):
            return found[0]
        before, number, spelling, after = found.groups()
        unit = UNITS.get(spelling) or UNITS["floz"] if spelling else _INCHES
        number = _plain_number(number, unit)
        amount = round(float(number) * unit.factor, 4)
        measures.setdefault((unit.dimension, amount), Measure(unit.dimension, amount, number, unit.symbol))
        if (times := before or after) and unit.dimension in _SOLD_IN_PACKS and unit.symbol != "MB":
            packs.append(Pack(int(times), True))
            return " ; "
        return f" {times or ''} ; "

    def take_count(found: re.Match[str]) -> str:
        is_set = found[0].endswith("er")  # the German "6er", with or without "Pack"
        if (is_set and int(found["pieces"]) > 48) or found[0].endswith("1st"):
            return found[0]
        times = int(found["times"] or 1)
        packs.append(Pack(times * int(found["pieces"]), times > 1 or is_set or bool(found["pack"])))
        return " ; "

    def take_pack(found: re.Match[str]) -> str:
        count = found[1] or found[2]
        packs.append(Pack(int(count) if count.isdecimal() else NAMED_PACKS[count.replace("-", " ")], True))
        return " ; "

    rest = _PACK.sub(take_count, _MEASURE.sub(take_measure, folded))
    if _HAS_PACK_WORD.search(rest):
        rest = _PACK_OF.sub(take_pack, rest)
    if "x " in rest[:5] or "x" in rest[-4:]:
        rest = _TIMES.sub(take_pack, rest)
    return rest, tuple(measures.values()), _whole_pack(packs) if packs else None


def _plain_number(text: str, unit: Unit) -> str:
    if text.isdecimal():
        return str(int(text))
    if "/" in text:
        return f"{int(text[0]) / int(text[2:]):g}"
    whole, fraction = re.split("[., ]", text)
    # "1.500 g" is 1500 g, and "1.500 kg" is 1.5 kg.
    is_grouped = len(fraction) == 3 and whole.strip("0") and (unit.factor <= 1 or " " in text)
    return f"{float(whole + fraction if is_grouped else f'{whole}.{fraction}'):g}"


def _whole_pack(packs: list[Pack]) -> Pack:
    """Two packs of 60 tablets are 120. A count that is said twice counts once."""
    counts = sorted({pack.pieces for pack in packs})
    pieces = counts[-1] * counts[-2] if len(counts) > 1 else counts[0]
    return Pack(pieces, any(pack.is_multiple and pack.pieces > 1 for pack in packs))
