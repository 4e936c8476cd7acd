"""Recognises a sign-in form that stands in for the page that was asked for."""

import re

from evercrawl_core.web.html_page import HtmlPage

_HEADING = re.compile(
    r"\W*(?:please |customer |account |member |dealer |trade )?(?:(?:log|sign) ?-?(?:in|on)|entrar|entre|faça (?:o "
    r"|seu )?login|acesse"
    r"|inicia[r ] ?sesión|acceso|(?:bitte )?anmeld\w+|connexion|connectez-vous|identifi\w+|accedi|请?登[录入錄])\b"
)


def is_sign_in_form(page: HtmlPage, *, was_redirected: bool) -> bool:
    """Many shops have such a form in every page's header, so it must also be what the page is about."""
    if not any((node.attrs.get("type") or "").lower() == "password" for node in page.tags["input"]):
        return False
    if any(map(_HEADING.match, page.headlines)):
        return True
    return was_redirected and len(page.tags["a"]) < 10 and "Product" not in page.text
