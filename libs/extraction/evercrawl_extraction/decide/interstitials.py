"""Maintenance pages, queues and age checks, sent with status 200. They do not mean that a product is gone."""

import re

from evercrawl_core.web.product_names import title_parts
from evercrawl_extraction.visible.buy_box import BuyBox

_TROUBLE = re.compile(
    r"(?:error|fehler|erreur|erro|errore|błąd|ошибка|hata|エラー|maintenance|wartung|mantenimiento|manutenção)\W*$"
    r"|.*(?:(?:under|for|scheduled|en) maintenance|maintenance mode|wartungs(?:arbeiten|modus)|en mantenimiento"
    r"|em manutenção|in manutenzione|メンテナンス中|维护中|технические работы|przerwa techniczna|bakım modu"
    r"|(?:be|right) back (?:soon|shortly)|be right back|bald (?:wieder|zurück)|coming soon|opening soon"
    r"|(?:service|temporarily) unavailable|something went wrong|an? (?:\w+ )?error (?:has )?occurred"
    r"|(?:server|database|fatal|critical|application) error|error establishing|fehler aufgetreten|bad gateway"
    r"|too many requests|zu viele anfragen|access denied|zugriff verweigert|try again later"
    r"|you are (?:now )?in (?:line|the queue)|waiting room|warteschlange|file d.attente"
    r"|age (?:verification|check)|verify your age|are you (?:over |at least )?(?:18|21)|altersprüfung|legal drinking)"
)


def why_an_interstitial(box: BuyBox, browser_reason: str | None) -> str | None:
    """For a page with no offer, which does not call itself missing."""
    document = box.layout.document
    if box.cards:
        return None
    for text in (" ".join(text.split()) for text in (*document.first_headings, *title_parts(document.title)[:1])):
        if _TROUBLE.match(text.lower()):
            return f"it says {text!r} in place of its product"
    if not box.layout.text and not document.html.text.strip():
        return "it is empty"
    return None if box.layout.text[200:] else browser_reason
