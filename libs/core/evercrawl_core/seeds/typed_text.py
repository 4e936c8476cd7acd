"""Reads text as people type or paste it: several things in one text, yes and no, and characters that do not show."""

import re

WIDE_SEPARATORS = "，、；｜､،؛"  # of Chinese, Japanese and Arabic keyboards
# With what spreadsheets save for TRUE and FALSE in each language.
YES = frozenset(
    "true yes y on 1 x sim sí si sì ja oui tak evet да так 是 はい 예 verdadeiro verdadero wahr vrai vero waar prawda "
    "pravda doğru sant sand sann tosi igaz adevărat истина істина αληθες αληθές 真 참".split()
)
NO = frozenset(
    "false no n off 0 não nao nein non nee nej nie hayır нет ні 否 いいえ 아니요 falso falsch faux onwaar fałsz "
    "nepravda yanlış yanliş falskt falsk usann epätosi hamis fals ложь хибність ψευδες ψευδές 假 偽 거짓".split()
)
SPREADSHEET_ERROR = re.compile(r"#(N/[ABD]|NV|Н/Д|YOK|I/T|[¡¿]?[A-ZÀ-Я/0]+[!?])")
PLACEHOLDER = re.compile(
    r"[-‐-―−ー－_?…\s]+|\.{2,}|#{3,}|Err:\d{3}|\\N"
    r"|[(<]?(n[/.] ?[ad]\.?|na|nan|k\. ?a\.?|н/д|none|null|nil|undefined"
    r"|empty|blank|tb[acd]|not applicable|无|なし)[)>]?",
    re.IGNORECASE,
)
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and Hindi
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    r"\ufeff\uffa0\ufff9-\ufffc]|(?<![^ -~])[\ufe00-\ufe0f]"
)
# What a regular expression holds together, then spaces or separators, then any other character.
_PATTERN_PART = re.compile(
    r"\\Q\S{0,200}?\\E|\\\S|\[\^?\]?(?>\\\S|\[:\w+:\]|[^\s\]\\]){0,200}+\]|\{\d*,\d*\}"
    rf"|(?P<gap>[\s{WIDE_SEPARATORS}]+)|(?P<mark>[,;]+)|."
)
_STARTS_A_PATTERN = re.compile(rf"[\s{WIDE_SEPARATORS}/^]|\\[/?]|https?:")
_HOST = re.compile(r"(?:https?://)?(?:www\.)?([^\s/?,;|]{0,260})", re.IGNORECASE)
_ANOTHER_URL = re.compile(
    rf"[\t\r\n]|[\s,;|{WIDE_SEPARATORS}](https?://|www\.)"
    rf"|^(https?://)?[^/?\s]{{1,260}}\.[\w:-]{{1,70}}[\s,;|{WIDE_SEPARATORS}]+[\w.-]{{1,260}}\.\w"  # after a bare host
    rf"|^[^?#]*(\whttps?://|(\s|/[,;|{WIDE_SEPARATORS}])[\w.-]{{1,260}}\."  # a bare host after a path
    r"(?!html?\b|php\b|aspx?\b|jsp\b)[a-z]{2,20}(:\d+)?($|[/\s,;|]))",
    re.IGNORECASE,
)


def trimmed(text: str) -> str:
    """Without the spaces and the invisible characters at its ends, which come along when text is pasted."""
    if text.isascii() and text.isprintable():
        return text.strip()
    shown = _INVISIBLE.sub(" ", text)
    return text[len(shown) - len(shown.lstrip()) : len(shown.rstrip())]


def invisible_in(text: str) -> str | None:
    return next((found for found in _INVISIBLE.findall(text) if found not in _JOINERS), None)


def holds_several_urls(text: str) -> bool:
    """A browser's rules would make one URL of them. One address may still hold a space or a comma."""
    return bool(_ANOTHER_URL.search(trimmed(text)[:5000]))


def split_urls(text: str) -> list[str]:
    """A URL may hold a comma, so one separates only where a space or another address follows."""
    host = re.escape(next(_HOST.finditer(trimmed(text)))[1])
    marks = f"[,;|{WIDE_SEPARATORS}]"
    address = rf"/|https?://|www\.|[\w.-]{{1,200}}\.[a-z]{{2,20}}/|{host or '$'}"
    parts = re.split(rf"\s+|(?<!{marks}){marks}++(?=\s|$|{address})", trimmed(text), flags=re.IGNORECASE)
    return [part for part in map(trimmed, parts) if part]


def split_patterns(text: str) -> list[str]:
    """Raises ValueError where a comma or a semicolon may as well be part of a pattern."""
    if len(text) > 200_000:
        raise ValueError("is too long")
    if re.match(r"""\s*(\[\s*)?["'“”„‘]""", text):
        raise ValueError('has quotes, but is not a list in JSON such as ["/cart", "/blog"]')
    patterns: list[str] = []
    parts: list[str] = []
    depth, text, is_a_series = 0, trimmed(text), False
    for part in _PATTERN_PART.finditer(text + " "):
        is_mark = part["mark"] and depth <= 0
        # A last comma is left over in "/a, /b," but may be meant in "colour=.*,".
        separates = is_mark and (_STARTS_A_PATTERN.match(text, part.end()) or (is_a_series and part.end() == len(text)))
        if part["gap"] or separates:
            is_a_series |= bool(separates)
            # A bar with nothing on one side would match every URL.
            patterns.append("".join(parts[:-1] if parts[-1:] == ["|"] else parts).lstrip("|"))
            parts, depth = [], 0
        elif is_mark and (parts or (patterns and part[0] == ",")):
            mark = part[0][0]
            raise ValueError(
                f"may be one pattern or several; put only a space between patterns, or write [{mark}] to match it"
            )
        else:
            parts.append(part[0])
            depth += (part[0] == "(") - (part[0] == ")")
    return [pattern for pattern in patterns if pattern]
