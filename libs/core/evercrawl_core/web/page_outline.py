"""One quick pass over a page's bytes, which finds its scripts, its tokens and its marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property

from xxhash import xxh3_128_hexdigest

from evercrawl_core.web.needles import Needles
from evercrawl_core.web.page_marks import Mark
from evercrawl_core.web.page_tokens import BEFORE_A_TOKEN, Span, is_a_stamp, token_after, tokens_in_tag

# A script with none of these words is mute: it is empty to every reader. A reader that needs others adds its word.
_TELLING = rb'rice|urrency|preco|"variants"|skuJson|__STATE__|var prestashop|__next_f'
_READ_SCRIPT = re.compile(rb"ld\+json|&#|\sitem|propert|typeof|price", re.IGNORECASE)  # by its opening tag
MAX_SEARCHED_BYTES = 2**28

_RAW_TEXT = (b"script", b"style", b"textarea", b"title", b"iframe", b"xmp", b"noembed", b"noframes")
_WITH_TOKENS = (b"input", b"label", b"meta", b"link")
_OPENINGS = (*_RAW_TEXT, *_WITH_TOKENS, b"template", b"/template")
_PATTERNS = {
    **{b"<" + name: rb"(?i)<%b[\s/>]" % name for name in _OPENINGS},
    **{b"</" + name: rb"(?i)</%b[\s/>]" % name for name in _RAW_TEXT},
    b"<!--": b"<!--",
    b"-->": b"--!?>",
    b"telling": _TELLING,
    b"token": BEFORE_A_TOKEN,
}
_NEEDLES = Needles(list(_PATTERNS.values()), [mark.value for mark in Mark])
_AS_SPACES = str.maketrans("01", " \t")
_REST_OF_A_TAG = re.compile(rb"""(?>[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>""")


class Outline:
    """Odd markup can mislead it. `HtmlPage` sets its scripts against the parser's."""

    def __init__(self, html: bytes) -> None:
        self._html = html
        ends = _NEEDLES.ends_in(html) or [[]] * len(_PATTERNS) + [[0]] * len(Mark)
        self._ends: dict[bytes | Mark, list[int]] = dict(zip((*_PATTERNS, *Mark), ends, strict=True))
        self.scripts = 0  # outside templates
        self.taken_out: dict[str, Span] = {}  # the text of each script, by the white space that stands for it
        self._mute: dict[Span, Span] = {}  # each text with its element
        self._telling_scripts: list[Span] = []
        self._tags: list[Span] = []
        self._comments: list[Span] = []
        self._templates = position = 0
        openings = [(end - len(name) - 2, name) for name in _OPENINGS for end in self._ends[b"<" + name]]
        for start, name in sorted([*openings, *((end - 4, b"") for end in self._ends[b"<!--"])]):
            if start >= position:
                position = (self._take_element(start, name) if name else self._take_comment(start)) or len(html)

    def may_have(self, mark: Mark) -> bool:
        return bool(self._ends[mark])

    def without_scripts(self) -> bytes:
        """Scripts are half of a page, and the parser would only copy them."""
        return _with(self._html, ((start, end, blank.encode()) for blank, (start, end) in self.taken_out.items()))

    def script_for(self, blank: str) -> str:
        """As a parser gives it, and empty for a mute one."""
        span = self.taken_out[blank]
        text = "" if span in self._mute else self._html[span.start : span.end].decode(errors="replace")
        return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).replace("\0", "\ufffd")

    @cached_property
    def without_tokens(self) -> bytes:
        """Also without its mute scripts, and with a digest in place of each other script."""
        html, tokens = self._html, self._tokens
        masks = [(start, end, b"\0") for start, end in (*tokens, *self._mute.values())]
        for start, end in self._telling_scripts:
            own = tokens[bisect_left(tokens, (start, 0)) : bisect_left(tokens, (end, 0))]
            text = _with(memoryview(html)[start:end], ((one.start - start, one.end - start, b"\0") for one in own))
            masks.append((start, end, xxh3_128_hexdigest(text).encode()))
        return _with(html, sorted(masks, key=lambda mask: (mask[0], -mask[1])))

    def has_a_token_in(self, text: str) -> bool:
        """If so, it was more than a token. The values of tags that no reader sees are not looked for."""
        encoded = text.encode(errors="replace")
        tokens = {self._html[start:end] for start, end in self._loose_tokens}
        return len(tokens) * len(encoded) > MAX_SEARCHED_BYTES or any(token in encoded for token in tokens)

    @cached_property
    def _loose_tokens(self) -> list[Span]:
        named = filter(None, (token_after(self._html, end) for end in self._ends[b"token"]))
        return [*named, *(comment for comment in self._comments if is_a_stamp(self._html, comment))]

    @property
    def _tokens(self) -> list[Span]:
        in_tags = (
            Span(start + one.start, start + one.end)
            for start, end in self._tags
            for one in tokens_in_tag(self._html[start:end])
        )
        return sorted([*self._loose_tokens, *in_tags])

    def _take_comment(self, start: int) -> int | None:
        """These say where the part ends, if it does."""
        if end := self._next(b"-->", start + 4):
            self._comments.append(Span(start, end))
        return end

    def _take_element(self, start: int, name: bytes) -> int | None:
        if not (tag := _REST_OF_A_TAG.match(self._html, start)):
            return None
        if name in _WITH_TOKENS:
            self._tags.append(Span(start, tag.end()))
        elif name in _RAW_TEXT:
            end = self._next(b"</" + name, tag.end() + len(name) + 2)
            if end and name == b"script":
                self._take_script(start, Span(tag.end(), end - len(b"</script>")))
            return end
        else:  # a template's content is in no tree, and may be read as text
            self._templates = max(self._templates + (1 if name == b"template" else -1), 0)
        return tag.end()

    def _take_script(self, start: int, text: Span) -> None:
        self.scripts += not self._templates
        may_go_on = self._has(b"<!--", text) and self._has(b"<script", text)  # past its first closing tag
        if (
            self._templates
            or may_go_on
            or self._has(b"telling", text)
            or _READ_SCRIPT.search(self._html, start, text.start)
        ):
            self._telling_scripts.append(text)
        else:
            self._mute[text] = Span(start, text.end)
        if not (self._templates or may_go_on):
            self.taken_out[f"\f\t\f{len(self.taken_out):b}\f".translate(_AS_SPACES)] = text

    def _next(self, pattern: bytes, position: int) -> int | None:
        """The end of its first match that ends later."""
        ends = self._ends[pattern]
        return ends[index] if (index := bisect_right(ends, position)) < len(ends) else None

    def _has(self, pattern: bytes, span: Span) -> bool:
        return (end := self._next(pattern, span.start)) is not None and end <= span.end


def _with(text: bytes | memoryview, replacements: Iterable[tuple[int, int, bytes]]) -> bytes:
    """They come in order. One that starts within an earlier one is passed over."""
    parts: list[bytes | memoryview] = []
    view, position = memoryview(text), 0
    for start, end, replacement in replacements:
        if start >= position:
            parts += view[position:start], replacement
            position = end
    return b"".join([*parts, view[position:]])
