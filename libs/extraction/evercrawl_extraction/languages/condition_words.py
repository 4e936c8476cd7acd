"""The words that tie a price to a way of paying, a coupon, a membership or a quantity, in lower case."""

import re

from evercrawl_extraction.languages import more_languages as more
from evercrawl_extraction.languages.price_words import WITH, after, before

_MEMBER = (
    r"\b(?:members?(?:hip)?|club\w*|prime|loyalty|vip|nectar|s[óo]cios?|assinantes?|membros?|miembros?|fidelidade"
    r"|mitglied\w*|kundenkarte|treuepreis|adh[ée]rents?|membres?|fid[ée]lit[ée]|soci)\b|会员|會員|plus价"
    r"|\b(?:(?:la|votre) carte\b(?! bancaire)|(?:with|w/) card\b|card price|trade price|students?(?= price|:)|lidl plus"
    rf"|payback|app[- ]?(?:price|preis))|{more.MEMBER}"
)
_COUPON = (
    r"\b(?:coupon|code|voucher|cupom|cup[ãa]o|cup[óo]n|c[óo]digo|gutschein\w*|rabattcode|codice)\b|券[后後]|用券"
    rf"|\brebate\b|first (?:order|purchase)|primeira compra|primera compra|新人[价價]|到手[价價]|{more.COUPON}"
)
_SUBSCRIPTION = (
    r"subscri\w+|auto-?ship|assinatura|suscripci[óo]n|spar-?abo|\babo\b|abonnement|deliver(?:ed)? every|repeat delivery"
    r"|订阅|訂閱"
)
_PAYMENT = (
    r"boleto|transfer[eê]ncia|bank transfer|vorkasse|überweisung|virement|efectivo|dep[óo]sito|d[ée]bito"
    r"|financiado|financed|tarjeta (?!de )\w+"
)
_BADGE = r"(?:\d+ ?%(?: off)?\W*)?"

# Conditions that lower a price, by kind: the words before the amount, and those after it.
CONDITIONS = {
    kind: (
        before(rf"(?:{words})[^.!?|]{{0,{reach}}}"),
        after(rf"{_BADGE}(?:{WITH} (?:[^\s.!?]+ ){{0,4}}?)?(?:{words})"),
    )
    for kind, words, reach in (
        ("pix", r"\bpix\b", 25),
        ("payment_method", _PAYMENT, 20),
        ("coupon", _COUPON, 22),
        ("member", _MEMBER, 16),
        ("subscription", _SUBSCRIPTION, 22),
        ("trade_in", r"trade-in|以旧换新", 16),
    )
}
NAMES_A_PRODUCT = re.compile(
    r"non-?(?:member|club)|n[ãa]o[- ]s[óo]cio|nicht-?mitglied|(?:product|item|produto|producto|article|bar) ?code"
    r"|^code:|\b(?:earn|get free|ganh\w+)\b|^c[óo]d\w*:? ?\S*\d"
)
ONE_TIME = re.compile(r"one[- ]time|compra (?:única|avulsa)|einmal|achat (?:unique|ponctuel)")
QUANTITY_BEFORE = before(
    r"\b(?:[2-9]|\d\d+) (?:for|por|für|pour)|\b(?:buy|leve|compre|lleva|ab|dès|[aà] partir de) (?:[2-9]"
    r"|\d\d+)\b[^\d]{0,25}"
    r"|(?<!ages )(?<!size )\b(?:[2-9]|\d\d+)(?:\+| or more| ?[-–] ?\d+)(?: (?:units|pcs|pieces|items|stück|unidades))?"
    r"|\b(?:atacado|mayoreo|por mayor|wholesale(?: price)?|批[发發][价價])|\b[23](?:ª|a|nd|rd|e|ème) (?:unid|item|unit"
    r"|article).{0,14}",
    rf"\b(?:{more.WHOLESALE})",
)
