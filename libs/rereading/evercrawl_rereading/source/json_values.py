"""Finds the values of the JSON in a script, which may be malformed, stand among other code, or be inside a string."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evercrawl_rereading.source.excerpt import Excerpt

MAX_NESTING = 2  # of JSON in strings
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<=[\s:,(\[{=])'(?:[^'\\\n]|\\.)*+'|[{}\[\]:,]|[\w.$+-]++""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)", re.DOTALL)


@dataclass
class _Open:
    key: str | int  # a number in an array


def values_at(code: Excerpt, keys: list[str], nesting: int = 0) -> Iterator[tuple[int, Excerpt]]:
    """Those whose path ends with these keys, each with the length of its path."""
    stack: list[_Open] = []
    previous = ""
    for token in _TOKEN.finditer(code.text):
        word, top = token[0], stack[-1] if stack else None
        if word in ("{", "["):
            stack.append(_Open("" if word == "{" else 0))
        elif word in ("}", "]"):
            del stack[-1:]
        elif word == ",":
            if top:
                top.key = top.key + 1 if isinstance(top.key, int) else ""
        elif word == ":":
            if top and isinstance(top.key, str):
                top.key = _ESCAPE.sub(lambda found: _unescaped(found[0]), previous.strip("\"'"))
        elif top and [str(one.key).lower() for one in stack[-len(keys) :]] == keys:
            yield len(stack), _value(code, token)
        elif word[0] in "\"'" and nesting < MAX_NESTING and "{" in word and keys[-1] in word.lower():
            yield from values_at(_value(code, token), keys, nesting + 1)
        previous = word


def _value(code: Excerpt, token: re.Match[str]) -> Excerpt:
    quotes = token[0][0] in "\"'"
    return code.part(token.start() + quotes, token.end() - quotes).replacing(_ESCAPE, _unescaped)


def _unescaped(escape: str) -> str:
    return chr(int(escape[2:], 16)) if len(escape) > 2 else " " if escape[1] in "bfnrt" else escape[1]
