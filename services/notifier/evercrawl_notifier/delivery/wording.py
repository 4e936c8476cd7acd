"""Changes in words, for a person. A shop's text stays text."""

import re
import unicodedata
from collections import Counter
from urllib.parse import quote

from evercrawl_core.contracts.records.price_changes import ChangeKind
from evercrawl_core.notify.conditions import IN_STOCK, OUT_OF_STOCK
from evercrawl_notifier.rules.conditions import stock_event
from evercrawl_store.documents import Document

MAX_NAME_LENGTH, MAX_URL_LENGTH = 120, 500
# Apprise escapes HTML and Markdown, but chats find mentions and markup in plain text too. So these get look-alikes.
_LOOK_ALIKES = str.maketrans({"<": "‹", ">": "›", "@": "＠", "[": "(", "]": ")", "`": "'", "*": "∗", "|": "¦"})
_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")  # they turn the rest of a line around
_STOCK_WORDS = {IN_STOCK: "back in stock", OUT_OF_STOCK: "out of stock"}


def as_text(text: str) -> str:
    """One short line, which can be no header, markup, link or mention."""
    cut = text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 1]}…"
    line = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in _CONTROLS.sub("", cut))
    return " ".join(line.translate(_LOOK_ALIKES).replace("://", ": //").split())


def category(change: Document) -> str:
    if change["undercuts"]:
        return "now cheaper than you"
    if change["kind"] == ChangeKind.PRICE:
        return "repriced" if not change["percent"] else "cheaper" if change["percent"] < 0 else "dearer"
    if change["kind"] == ChangeKind.STOCK:
        return _STOCK_WORDS.get(stock_event(change) or "", "with another availability")
    return str(change["kind"])


def title(rule: str, shown: list[Document], counts: Counter[str]) -> str:
    what = f"{_name(shown[0])}: {_event(shown[0])}" if counts.total() == 1 else f"{counts.total():,} changes"
    return f"evercrawl {rule}: {what}"


def body(shown: list[Document], counts: Counter[str]) -> str:
    """`counts` are of all changes, by category."""
    parts = [f"{_name(one)} at {as_text(one['site'])}: {_event(one)}\n{_link(one)}".strip() for one in shown]
    if rest := counts - Counter(map(category, shown)):
        told = ", ".join(f"{count:,} {words}" for words, count in rest.most_common())
        parts.append(f"And {rest.total():,} more: {told}." if shown else f"Offers: {told}.")
    return "\n\n".join(parts)


def _name(change: Document) -> str:
    return as_text(" ".join([change["name"] or change["sku"] or "An offer", *change["options"].values()]))


def _link(change: Document) -> str:
    link = quote(change["url"] or "", safe="%/:?&=+,;#$", errors="replace")
    return link if len(link) <= MAX_URL_LENGTH else ""


def _event(change: Document) -> str:
    old, new = change["old"], change["new"]
    match change["kind"]:
        case ChangeKind.PRICE:
            share = "" if change["percent"] is None else f" ({change['percent']:+.1f}%)"
            event = f"{_price(old)} → {_price(new)}{share}"
        case ChangeKind.STOCK:
            state = _STOCK_WORDS.get(stock_event(change) or "") or f"now {new['availability']}".replace("_", " ")
            event = f"{state}, {_price(new)}"
        case ChangeKind.NEW:
            event = f"{'listed again' if change['reason'] == 'relisted' else 'new'}, {_price(new)}"
        case ChangeKind.DELISTED:
            event = f"delisted, was {_price(old)}"
        case _:
            event = _price(new)
    own = _price({"price": change["own_price"], "currency": change["own_currency"]})
    return f"{event}, now below your {own}" if change["undercuts"] else event


def _price(state: Document | None) -> str:
    return as_text(f"{state['price']} {state['currency'] or ''}") if state and state["price"] else "no price"
