"""The labelled real pages, and the versions of each that multiply them."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.document import Document
from evercrawl_extraction.languages.files import LANGUAGES
from evercrawl_extraction.visible.amounts import find_amounts
from evercrawl_extraction.visible.heading import find_heading
from evercrawl_extraction.visible.layout import Layout
from training.examples import GONE, NOT_GONE, Example
from training.words import made_unknown, translated

MARKUP_ATTRIBUTES = ("itemscope", "itemtype", "itemprop", "itemid", "itemref", "typeof", "property", "vocab", "content")
_WORDED_ATTRIBUTES = ("alt", "aria-label", "value")
_NAME_IN_JSON = re.compile(r'("(?:name|title|productName)"\s*:\s*")([^"\\]*)')


def labelled_pages(folder: Path) -> list[Example]:
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    pages = Counter(map(shop_of, labels))
    return [
        Example(
            gzip.decompress((folder / label["file"]).read_bytes()).decode(),
            label["url"],
            _accepted(label),
            shop_of(label),
            "as it is",
            pages[shop_of(label)] ** -0.5,  # twenty pages of one shop teach less than those of twenty shops
        )
        for label in labels
    ]


def shop_of(label: dict[str, Any]) -> str:
    """A shop's hosts in several countries share their templates, so they count as one."""
    return max(label["url"].split("/")[2].split(".")[:-1], key=lambda name: (name not in ("www", "blog"), len(name)))


def versions_of(page: Example) -> Iterator[Example]:
    dice, bare = random.Random(page.url), without_markup(page.html)
    stripped = replace(page, html=bare, version="no markup")
    yield replace(page, weight=2 * page.weight)
    yield stripped
    yield replace(page, html=reworded(page.html, made_unknown), version="unknown words")
    yield replace(stripped, html=reworded(bare, made_unknown), version="unknown words, no markup")
    language = dice.choice(sorted(LANGUAGES.keys() - {"mul"}))
    yield replace(stripped, html=reworded(bare, lambda text: translated(text, language)), version="translated")
    yield replace(
        stripped, html=_shuffled(_without_class_names(bare), dice), version="shuffled", weight=page.weight / 2
    )
    if price := min(filter(None, page.accepted.get("price", ())), default=None):
        yield from _repriced(replace(stripped, accepted={"price": page.accepted["price"]}), price, dice)


def without_markup(html: str) -> str:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "meta"])
    for node in tree.css(", ".join(f"[{name}]" for name in MARKUP_ATTRIBUTES)):
        for name in node.attributes.keys() & MARKUP_ATTRIBUTES:
            del node.attrs[name]
    return tree.html or ""


def reworded(html: str, reword: Callable[[str], str]) -> str:
    """The names in its markup change alike, as they would on a page in another language."""
    tree = LexborHTMLParser(html)
    for node in [node for node in tree.root.traverse(include_text=True, skip_empty=True) if node.is_text_node]:
        if node.parent.tag not in ("script", "style"):
            node.replace_with(reword(node.text_content))
    for node in tree.css("img[alt], button[aria-label], input[type=submit], input[type=button]"):
        for name in node.attributes.keys() & _WORDED_ATTRIBUTES:
            node.attrs[name] = reword(node.attrs[name] or "")
    for node in tree.css("meta[property='og:title'], [itemprop=name][content]"):
        node.attrs["content"] = reword(node.attrs.get("content") or "")
    return _NAME_IN_JSON.sub(lambda found: found[1] + reword(found[2]), tree.html or "")


def _accepted(label: dict[str, Any]) -> dict[str, frozenset[Any]]:
    accepted: dict[str, frozenset[Any]] = {"kind": frozenset({label["set"] != "not-product"})}
    for name, read in (("price", Decimal), ("sku", str)):
        if label.get(name) is not None:
            accepted[name] = frozenset(map(read, label[name])) or frozenset({None})
    if label.get("availability"):
        accepted["stock"] = GONE if label["availability"] == "OutOfStock" else NOT_GONE
    return accepted


def _without_class_names(html: str) -> str:
    """As a theme with generated names has them. Those that hide or strike out stay."""
    keep = re.compile(r"hid|none|invis|strike|through")
    return re.sub(
        r'\b(class|id)="([^"]*)"',
        lambda found: found[0] if keep.search(found[2]) else f'{found[1]}="c{len(found[2])}"',
        html,
    )


def _shuffled(html: str, dice: random.Random) -> str:
    """Swaps and drops blocks that hold neither the heading nor a number, and so neither the price nor the code."""
    tree = LexborHTMLParser(html)
    node = tree.css_first("h1")
    for _ in range(5):
        if node is None or (node := node.parent) is None or node.tag == "html":
            break
        blocks = [one for one in node.iter() if one.is_element_node and not one.css_first("h1") and one.tag != "h1"]
        if len(blocks) > 1 and dice.random() < 0.5:
            first = dice.randrange(len(blocks) - 1)
            blocks[first].insert_before(blocks.pop(first + 1), move=True)
        for block in blocks:
            if dice.random() < 0.3 and not block.css_first("button, input") and not re.search(r"\d", block.text()):
                block.decompose()
    return tree.html or ""


def _repriced(page: Example, price: Decimal, dice: random.Random) -> Iterator[Example]:
    """With a list price or an old one in its markup, and with its price left for a script to fill in."""
    parsed = HtmlPage(page.html)
    layout = Layout(Document(parsed, page.url))
    amounts, heading = find_amounts(layout, range(len(layout.pieces)), None), find_heading(layout, [])
    right = [one for one in amounts if one.value in page.accepted["price"]]
    if not right or not heading:
        return

    def markup(value: Decimal) -> str:
        item = {"@type": "Product", "name": heading.text, "offers": {"price": str(value)}}
        return f'<script type="application/ld+json">{json.dumps(item)}</script>'

    beside = (one.value for one in amounts if any(abs(one.first - own.first) < 6 for own in right[:3]))
    wrong = next(
        (value for value in beside if price < value < 3 * price), round(price * Decimal(dice.uniform(0.8, 1.4)), 2)
    )
    yield replace(page, html=page.html + markup(wrong), version="wrong markup", weight=page.weight / 2)
    if any(one.value != price and abs(one.first - right[0].first) < 4 and one.value > price / 2 for one in amounts):
        return  # a script would fill in these too
    holders: list[LexborNode] = [layout.box(n).node for one in right for n in range(one.first, one.last + 1)]
    for node in {node.mem_id: node for node in holders if node.mem_id != heading.box.node.mem_id}.values():
        for text in [one for one in node.iter(include_text=True) if one.is_text_node]:
            text.decompose()
    yield replace(
        page, html=(parsed.tree.html or "") + markup(price), version="price not shown", weight=page.weight / 2
    )
