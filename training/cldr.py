"""Writes the signs and names of currencies, and the separators of numbers, from Babel's copy of CLDR.

Babel takes a second to load them, which each parser's process would pay. Usage: python -m training.cldr
"""

import json
import re
from collections import defaultdict
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from babel import Locale, localedata
from babel.core import get_global
from babel.numbers import get_currency_precision, get_territory_currencies

FILE = Path(str(files("evercrawl_extraction.languages") / "cldr.json"))
IN_USE_SINCE = date(2022, 1, 1)  # stored pages may still show a currency that has since been replaced
KNOWN_EVERYWHERE = ("USD", "EUR", "GBP")
_UNSEEN = re.compile(r"[\s\u200b-\u200f\u061c]")


def facts() -> dict[str, Any]:
    tender = {
        place: get_territory_currencies(place, IN_USE_SINCE, date.max) for place in get_global("territory_currencies")
    }
    codes = sorted({code for own in tender.values() for code in own})
    signs: defaultdict[str, set[str]] = defaultdict(set)
    names: defaultdict[str, set[str]] = defaultdict(set)
    separators: dict[str, str] = {}
    comma_votes: defaultdict[str, list[bool]] = defaultdict(list)
    for locale in map(Locale.parse, sorted(localedata.locale_identifiers())):
        if _is_official(locale):
            own = tender.get(locale.territory, [])
            for code in own:
                signs[_UNSEEN.sub("", locale.currency_symbols.get(code, code))].add(code)
                comma_votes[code].append(locale.number_symbols["latn"]["decimal"] == ",")
            for code in (*own, *KNOWN_EVERYWHERE):
                for name in _names(locale, code):
                    names[name].add(code)
            native = locale.number_symbols.get(locale.other_numbering_systems.get("native"), {})
            marks = {native.get("decimal", "."): ".", native.get("group", ","): ","}
            separators |= {mark: plain for mark, plain in marks.items() if mark not in ".,'’" and not mark.isspace()}
    english = Locale("en")
    for code in codes:
        signs[_UNSEEN.sub("", english.currency_symbols.get(code, code))].add(code)
        for name in _names(english, code):
            names[name].add(code)
    signs["$"].update(*(own for sign, own in signs.items() if sign.endswith("$")))  # shops leave out the letters
    return {
        "codes": " ".join(codes),
        "no_decimals": " ".join(code for code in codes if get_currency_precision(code) == 0),
        "three_decimals": " ".join(code for code in codes if get_currency_precision(code) == 3),
        "decimal_comma": " ".join(code for code in codes if 2 * sum(comma_votes[code]) > len(comma_votes[code])),
        "separators": separators,
        "signs": {sign: " ".join(sorted(own)) for sign, own in sorted(signs.items()) if sign and sign not in codes},
        "names": {name: " ".join(sorted(own)) for name, own in sorted(names.items())},
    }


def _is_official(locale: Locale) -> bool:
    languages = get_global("territory_languages").get(locale.territory, {})
    spellings = (locale.language, f"{locale.language}_{locale.script}")
    return any(languages.get(one, {}).get("official_status") in ("official", "de_facto_official") for one in spellings)


def _names(locale: Locale, code: str) -> set[str]:
    """A name of one word, such as "real" or "pound", may mean something else."""
    forms = {locale.currencies.get(code, ""), *locale._data["currency_names_plural"].get(code, {}).values()}
    return {_UNSEEN.sub("", name).casefold() for name in forms if " " in name and len(name) <= 24 and "(" not in name}


if __name__ == "__main__":
    FILE.write_text(json.dumps(facts(), ensure_ascii=False, indent=0) + "\n", "utf-8")
