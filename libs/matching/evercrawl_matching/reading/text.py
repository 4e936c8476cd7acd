"""One spelling for text in any script, and its words."""

import html
import re
import unicodedata

LONGEST_TEXT = 300

_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u00ad\u200b-\u200f\ud800-\udfff]")
_SIGNS = re.compile("[™®©℠´]")  # NFKD would turn these into letters and spaces
_LOOKALIKES = str.maketrans("×’‘`׳״“”‐‑–—−⁄øłđıךםןףץ", "x''''\"\"\"-----/oldiכמנפצ")
_CYRILLIC_TIMES = re.compile(r"х(?= ?\d)(?<![а-я]х)")
_INNER_QUOTE = re.compile(r"""['"](?<=[^\W\d]['"])['"]?(?=[^\W\d])""")
_UNSPACED_RUN = re.compile("[\u30a1-\u30fa\u30fc]+|[\u3041-\u309f]+|[\u4e00-\u9fff]+")
_LONG_HAN_RUN = re.compile("[\u4e00-\u9fff]{3,}")
_ASCII_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)*")
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)*|(?:[^\W\d_a-z]|[\u0900-\u0e7f])+")  # Indic and Thai vowels are not \w


def fold(text: str) -> str:
    """Lower case, with no accents, and with spaces where Japanese changes its script."""
    text = text[: 4 * LONGEST_TEXT]
    if "&" in text:
        text = html.unescape(text)
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKD", _SIGNS.sub(" ", text)).casefold()
        text = unicodedata.normalize("NFC", _MARKS.sub("", text)).translate(_LOOKALIKES)
        text = _UNSPACED_RUN.sub(r" \g<0> ", _CYRILLIC_TIMES.sub("x", text))
    return _INNER_QUOTE.sub("", " ".join(text.split())[:LONGEST_TEXT]).replace("''", '"')


def words_of(folded: str) -> list[str]:
    """Letters and digits are parted, so that "WH-1000XM5" and "wh 1000 xm5" are the same words."""
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return _WORD.findall(_LONG_HAN_RUN.sub(_in_twos, folded))


def _in_twos(run: re.Match[str]) -> str:
    return " ".join(run[0][start : start + 2] for start in range(0, len(run[0]), 2))
