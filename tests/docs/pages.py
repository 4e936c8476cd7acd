"""Reads the code, links and headings of the project's Markdown pages."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "CHANGELOG.md", *sorted(str(file.relative_to(ROOT)) for file in ROOT.glob("docs/**/*.md"))]


@dataclass
class Block:
    language: str
    code: str
    introduction: str  # the paragraph above it
    output: str = ""  # a `text` block that stands directly below a program


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def _spans(page):
    return [span for token in _tokens(page) for span in token.children or ()]


def blocks_of(page):
    tokens, blocks = _tokens(page), []
    for number, token in enumerate(tokens):
        if token.info == "text" and tokens[number - 1].info in ("sh", "python"):
            blocks[-1].output = token.content
        elif token.type in ("fence", "code_block"):
            blocks.append(Block(token.info, token.content, tokens[number - 2].content))
    return blocks


def inline_code_of(page):
    return [span.content for span in _spans(page) if span.type == "code_inline"]


def links_of(page):
    return [span.attrs.get("href") or span.attrs["src"] for span in _spans(page) if span.type in ("link_open", "image")]


def anchors_of(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    headings = [tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def statements_of(script):
    """A statement ends with its line, unless a backslash or a here-document continues it."""
    return re.findall(r"^.*<<'END'\n(?s:.*?)\nEND$|^(?:.*\\\n)*.+", script, re.MULTILINE)
