"""Recognises a page that asks whether its visitor is a robot. The crawl reports it and backs off."""

import re

from selectolax.lexbor import LexborHTMLParser

from evercrawl_core.web.html_page import HtmlPage

MAX_PAGE_CHARACTERS = 500_000
MAX_TEXT = 1500
_ASKS = re.compile(
    r"(verify|verifying|confirm|prove|make sure|check|checking) (that |if )?you(['’]re| are) (a |an )?(real )?"
    r"(human|person|not a (ro)?bot)|are you (a |an )?(real )?(human|robot|bot)\b|robot or human|(robot|bot) check\b"
    r"|(human|bot) verification|checking (your browser|if the site connection)|pardon our interruption"
    r"|(enter|type) the characters you see|unusual traffic|enable javascript and cookies to continue"
    r"|(complete|solve) the (captcha|security check)|press (&|and) hold to confirm|you have been blocked"
    r"|que (você |voce )?(é|e) (um |uma )?(ser )?(humano|pessoa)|n[ãa]o (é|e|sou) um rob[ôo]|você é um rob[ôo]"
    r"|verificando (o )?seu navegador|que (usted )?(eres|es) (un |una )?(ser )?(humano|persona)|(eres|es) un robot"
    r"|dass (sie|du) (ein mensch|kein (ro)?bot(er)?)|(sind sie|bist du) ein (mensch|roboter)"
    r"|vous (êtes|etes) (bien )?(un )?(être )?humain|n['’]êtes pas un robot|êtes-vous (un )?(robot|humain)"
    r"|sei (un )?(essere )?umano|non sei un robot"
    r"|人机(身份)?验证|人機驗證|您是真人|[你您](是|不是)(人类|机器人|機器人)|滑块.{0,6}验证|完成.{0,4}(验证|驗證)"
)
# Also the names of books and songs, so these count only as the whole title of a page that shows no price.
_TITLES = re.compile(
    r"(just a moment|one moment,? please|one more step|attention required|access (to this page has been )?denied"
    r"|security check(point)?|captcha|ddos-guard|request (blocked|rejected)|um momento|acesso negado|un momento"
    r"|acceso denegado|nur einen moment|einen moment bitte|zugriff verweigert|un instant|accès refusé"
    r"|请稍候|安全验证|访问验证|安全驗證)[\s.…!]*([|–-].*)?"
)
_VENDORS = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?[CS]WUDNSAI"
    r"|awsWafCookieDomainList|/errors/validateCaptcha|sec-if-cpt-container"
)
_SELLS = re.compile(r"[$€£¥￥₹]\s?\d|\d\s?[€元]")
_PRODUCT_MARKUP = re.compile(r"schema\.org/Product|\"@type\"\s*:\s*\"Product")


def challenge_in(page: HtmlPage) -> str | None:
    """The words or the mark that make it one. The page's tree is left as it is."""
    headings = page.headlines
    headline = next(filter(None, map(_ASKS.search, headings)), None)
    if not headline and len(page.tags["a"]) > 30:
        return None
    html = page.text
    if len(html) > MAX_PAGE_CHARACTERS or _PRODUCT_MARKUP.search(html):
        return None
    text = _text_outside_forms(page.tree)
    if _SELLS.search(text) and (not headline or len(headline[0]) * 2 < len(headline.string) - 20):
        return None
    if headline:
        return headline[0]
    if len(text) > MAX_TEXT:
        return None
    found = _ASKS.search(text) or next(filter(None, map(_TITLES.fullmatch, headings)), None) or _VENDORS.search(html)
    return found[0] if found else None


def _text_outside_forms(tree: LexborHTMLParser) -> str:
    """A captcha that guards a review, a message or a login blocks nothing."""
    copy = tree.clone()
    copy.strip_tags(["script", "style", "svg"])
    for form in copy.tags("form"):
        if form.css_first("textarea:not([name*=captcha]), input[type=email], input[type=password]"):
            form.decompose(recursive=False)
    return " ".join((copy.body.text(separator=" ") if copy.body else "").lower().split())
