"""Finds the sizes of clothes and shoes."""

import re

_LABEL = r"size|sz|gro(?:ss)?e|groesse|gr|taille|talla|taglia|tg|maat|rozmiar|storlek|размер|מידה"
_NUMBER = r"\d{1,3}(?:\.5| [12]/3)?"
_NUMBERED = re.compile(
    rf"\b(?:(?P<system>eur?|uk|us)(?: size)?|{_LABEL})[.:]? ?(?P<number>{_NUMBER})(?![\d.]?\d)"
    r"(?: ?(?P<after>eur?|uk|us)\b)?"
    rf"|; (?P<option>{_NUMBER})(?= ;|$)|\b(?P<leading>\d\d(?:\.5)?) ?eur?\b"
)
_JEANS = re.compile(r"\bw ?(\d\d) ?[/x]? ?l ?(\d\d)\b")
_LETTERS = re.compile(
    r"(?<![^ (/,])(?:[2-6]x[ls]|x{0,4}[sl]|m|(?:x{1,3}[ -]?|extra[ -])?(?:small|large)|medium)(?![^ )/,])"
)
_SMALLEST_EUROPEAN = 16
_HINTS = frozenset(
    "s m l xs xl xxs xxl xxxl xxxxl small medium large xlarge xsmall xxlarge eu eur uk us w grosse".split()
    + _LABEL.split("|")
)


def sizes_in(rest: str, words: frozenset[str]) -> dict[str, frozenset[str]]:
    """By system, because a UK 9 and an EU 43 do not disagree."""
    if _HINTS.isdisjoint(words) and "; " not in rest:
        return {}
    found = [("letters", _short(size)) for size in _LETTERS.findall(rest)]
    found += [("jeans", f"W{waist} L{leg}") for waist, leg in _JEANS.findall(rest)]
    for size in _NUMBERED.finditer(rest):
        number = size["number"] or size["option"] or size["leading"]
        is_european = float(number.split()[0]) >= _SMALLEST_EUROPEAN
        found.append(("eu" if is_european else size["system"] or size["after"] or "us", number))
    return {system: frozenset(size for its, size in found if its == system) for system, _ in found}


def _short(size: str) -> str:
    size = re.sub(r"[ -]|mall|arge|edium", "", size.replace("extra", "x"))
    return ("x" * int(size[0]) + size[-1] if size[0].isdecimal() else size).upper()
