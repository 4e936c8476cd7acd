"""A part of a page's source, perhaps decoded, that remembers where each of its characters came from."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

Span = tuple[int, int]
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,31});?")


@dataclass(frozen=True)
class Excerpt:
    text: str
    in_source: Callable[[int, int], Span] = lambda start, end: (start, end)

    def part(self, start: int, end: int) -> "Excerpt":
        return Excerpt(self.text[start:end], lambda first, last: self.in_source(start + first, start + last))

    def replacing(self, pattern: re.Pattern[str], by: Callable[[str], str] = lambda _found: "") -> "Excerpt":
        edits: list[tuple[int, int, int, int]] = [(0, 0, 0, 0)]  # the new span of each, and the old

        def edit(found: re.Match[str]) -> str:
            if (new := by(found[0])) != found[0]:
                start = edits[-1][1] + found.start() - edits[-1][3]
                edits.append((start, start + len(new), *found.span()))
            return new

        def origin(index: int) -> Span:
            _, end, old_start, old_end = edits[bisect_right(edits, index, key=itemgetter(0)) - 1]
            return (old_start, old_end) if index < end else (old_end + index - end, old_end + index - end + 1)

        text = pattern.sub(edit, self.text)
        return Excerpt(text, lambda first, last: self.in_source(origin(first)[0], origin(last - 1)[1]))

    def without_entities(self) -> "Excerpt":
        return self.replacing(_ENTITY, html.unescape)
