"""Recognises a sign-in form that stands in for the page that was asked for."""

import re

from selectolax.lexbor import LexborHTMLParser

_HEADING = re.compile(
    r"\W*(?:please |customer |account |member |dealer |trade )?(?:(?:log|sign) ?-?(?:in|on)|entrar|entre|faça (?:o "
    r"|seu )?login|acesse"
    r"|inicia[r ] ?sesión|acceso|(?:bitte )?anmeld\w+|connexion|connectez-vous|identifi\w+|accedi|请?登[录入錄])\b"
)


def is_sign_in_form(html: str, tree: LexborHTMLParser, *, was_redirected: bool) -> bool:
    """Many shops have such a form in every page's header, so it must also be what the page is about."""
    if tree.css_first("input[type=password i]") is None:
        return False
    if any(_HEADING.match(node.text()[:100].lower()) for node in tree.css("title, h1")[:3]):
        return True
    return was_redirected and len(tree.tags("a")) < 10 and "Product" not in html
