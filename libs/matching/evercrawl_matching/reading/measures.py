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
    other_amount: float | None = None  # where the number can be read in two ways, as in "1.125 mm"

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
_NEVER_THOUSANDS = frozenset(["in", "%", "GHz"])
_NEVER_THOUSANDTHS = frozenset(["ml", "W", "mAh", "MB", "GB"])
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
        measure = _measure_of(number, unit)
        measures.setdefault((unit.dimension, measure.amount), measure)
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


def _measure_of(text: str, unit: Unit) -> Measure:
    number, *others = _readings(text, unit)
    amount, other_amount = (round(one * unit.factor, 4) for one in (number, *(others or [0])))
    written = text.replace(",", ".") if others else str(int(text)) if text.isdecimal() else f"{number:g}"
    return Measure(unit.dimension, amount, written, unit.symbol, other_amount or None)


def _readings(text: str, unit: Unit) -> list[float]:
    """The likelier comes first. Three digits behind a separator may be thousands or a fraction."""
    if text.isdecimal():
        return [float(text)]
    if "/" in text:
        return [int(text[0]) / int(text[2:])]
    whole, rest = re.split("[., ]", text)
    thousands, fraction = float(whole + rest), float(f"{whole}.{rest}")
    if len(rest) != 3 or not whole.strip("0") or len(whole) > 3:
        return [fraction]
    if " " in text or unit.symbol in _NEVER_THOUSANDTHS:
        return [thousands]
    if unit.symbol in _NEVER_THOUSANDS:
        return [fraction]
    # A small unit speaks for thousands, and so does a last zero, which a fraction does not need.
    if unit.factor <= 1:
        return [thousands] if rest.endswith("0") else [thousands, fraction]
    return [fraction, thousands] if rest.endswith("0") else [fraction]


def _whole_pack(packs: list[Pack]) -> Pack:
    """Two packs of 60 tablets are 120. A count that is said twice counts once."""
    counts = sorted({pack.pieces for pack in packs})
    pieces = counts[-1] * counts[-2] if len(counts) > 1 else counts[0]
    return Pack(pieces, any(pack.is_multiple and pack.pieces > 1 for pack in packs))
