"""URLs that do something rather than show something. None is ever requested."""

import re

_CART = r"(?:shopping[-_]?)?(?:cart|basket|bag)|checkout|carrinho|sacola|carrito|cesta|carro|panier|warenkorb|carrello"
_LISTS = rf"{_CART}|wish[-_]?list|favou?rit\w*|compare|product_compare|merkzettel|lista-de-desejos"
_VERBS = (
    r"add|remove|delete|update|change|clear|empty|adicionar|remover|agregar|a(?:n|%C3%B1)adir|eliminar|ajouter|supprimer"
    r"|hinzuf\w+|entfernen|aggiungi"
)
_TO = r"(?:to|2|from|ao|al|au|a-la|no|in-den|zum)"
_DEEDS = (
    rf"(?:{_VERBS}|in)[-_]?(?:item|product)?[-_]?{_TO}?[-_]?(?:den[-_])?(?:{_LISTS})|(?:{_LISTS})[-_.]?(?:{_VERBS})(?:[-_]?item|product)?"
    r"|buy[-_]?now|(?:customer[-_]|my|do)?(?:log|sign)[-_]?(?:out|off)|sair|salir|abmelden|ausloggen|d(?:e|%C3%A9)connexion"
    r"|se-deconnecter|cerrar[-_]?sesi(?:o|%C3%B3)n|desconectar|terminar-sessao"
)
_END = r"(?:\.\w{2,5})?(?:[/?&;]|$)"
_ACTION = re.compile(
    rf"/(?:{_DEEDS}){_END}"
    rf"|[/=](?:{_LISTS})/(?:(?:index|items?|line-item|product)/)?(?:(?:{_VERBS})(?:item|product|post)?{_END}|\d+:\d+)"
    rf"|[?&](?:{_DEEDS}|remove_item|undo_item|add_product|addproduct)(?:[=&]|$)"
    rf"|[?&](?:action|act|do|op|cmd|task|fnc|route|controller|main_page|mode|a)=(?:\w+/)?(?:{_DEEDS}|{_VERBS}|add_?product|tobasket)(?:&|$)"
    rf"|[/=](?:{_CART}){_END}(?:.*&)?(?:{_VERBS})(?:[=&]|$)",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(
    r"/(?:(?:user[-_]?|customer[-_]?|wp-)?(?:log|sign)[-_]?(?:in|on)|auth(?:orize|enticate|entication)?|password|entrar|anmeld(?:en|ung)"
    rf"|connexion|iniciar-sesion|ingresar|acceso|identifica\w+|accedi){_END}|[?&](?:route=account/login|controller=authentication)",
    re.IGNORECASE,
)


_ACCOUNT = re.compile(
    r"(?:[/=]|route=\w+/)(?:(?:my|your|mein|mon|mi|mijn|minha|meus?|mis|mes|moje?|il-mio|mitt?|min|customer|user)[-_]?)?"
    rf"(?:{_LISTS}|accounts?|(?:kunden)?konto|compte|cuenta|conta|ucet|fiok|hesabim|tili|profil[eo]?|perfil|dashboard"
    r"|customers?|users?|kunden?|client[ei]?|klient|kabinet|personal|mypage|(?:wp-)?admin\w*|affiliates?|newsletter"
    r"|orders?|order[-_]?(?:history|tracking|follow|slip)|bestellungen|commandes|pedidos|ordini|zamowienia|history"
    r"|address(?:es|[-_]?book)?|adress\w*|identity|returns?|rewards?|subscriptions?|downloads|settings|kasse|commande"
    rf"|wunschliste|verlanglijst|favoritos|ulubione|watchlist|winkelwagen|koszyk|kosik|varukorg|sepet){_END}",
    re.IGNORECASE,
)


def is_account_page(url: str) -> bool:
    """It is a customer's or the owner's own page, so no product hides behind its login."""
    return bool(_ACCOUNT.search(url, url.find("/", 8))) or is_sign_in(url)


def is_action(url: str) -> bool:
    """It changes a cart or a list, or logs out."""
    return bool(_ACTION.search(url, url.find("/", 8)))


def is_sign_in(url: str) -> bool:
    return bool(_SIGN_IN.search(url, url.find("/", 8))) or url[url.find("//") + 2 :].startswith(
        ("login.", "auth.", "sso.")
    )
