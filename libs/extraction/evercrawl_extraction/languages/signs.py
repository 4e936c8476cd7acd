"""How currencies are written: their codes, CLDR's signs and names, and what each language's shops write instead."""

import json
from importlib.resources import files
from typing import NamedTuple

from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_extraction.languages.files import LANGUAGES

_CLDR = json.loads((files(__package__) / "cldr.json").read_text("utf-8"))
NO_DECIMALS, THREE_DECIMALS, DECIMAL_COMMA = (
    frozenset(_CLDR[name].split()) for name in ("no_decimals", "three_decimals", "decimal_comma")
)
SEPARATORS: dict[str, str] = _CLDR["separators"]  # of other scripts, each with its plain form
MULTIPLIERS: dict[str, int] = {word: n for one in LANGUAGES.values() for word, n in one.get("multipliers", {}).items()}
_ALSO_WORDS = frozenset("ALL AMD BAM BOB CUP GEL MAD MOP PEN PHP SOS SSP SVC TOP TRY".split())


class Sign(NamedTuple):
    currencies: frozenset[str]
    is_weak: bool = False  # it may as well be a unit, a size or a part of a name
    may_lead: bool = True
    may_trail: bool = True


def sign_of(text: str) -> Sign | None:
    key = text.replace(" ", "").replace("\n", "")
    return SIGNS.get(key) or (SIGNS.get(key.casefold()) if len(key) > 3 else None)


SIGNS = {code: Sign(frozenset({code}), code in _ALSO_WORDS) for code in CURRENCIES}
SIGNS |= {name: Sign(frozenset(codes.split()), may_lead=False) for name, codes in _CLDR["names"].items()}
for _text, _codes in _CLDR["signs"].items():
    for _form in (_text.rstrip("."), _text):
        SIGNS[_form] = Sign(frozenset(_codes.split()), _text.isascii() and _text.rstrip(".").isalpha())
SIGNS |= {f"{code}$": SIGNS[code] for code in SIGNS["$"].currencies} | {"＄": SIGNS["$"]}
for _forms, _codes in (pair for one in LANGUAGES.values() for pair in one.get("signs", {}).items()):
    for _form in _forms.replace(" ", "").split(","):  # "#" is the number's place
        SIGNS[_form.strip("#")] = Sign(frozenset(_codes.split()), False, _form[0] != "#", _form[-1] != "#")
