"""What a page's title, heading and address say that it is for, where that is not to sell one product."""

import re

from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.document import Document, path_of
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.score_weights import is_a_price_label

_NOT_FOUND = re.compile(
    r"\b(?:error|erro|erreur|fehler) ?404\b|^404(?:$|\W+(?:error|not|page|p[áa]g|seite|oops))|\bnot found\b"
    r"|page (?:does ?n.t|does not|no longer) exists?|(?:can.?t|cannot|couldn.t|could not) (?:be found|find)"
    r"|page (?:is )?(?:not available|unavailable|missing)|\bn[ãa]o (?:foi )?(?:encontrad[oa]|existe|encontramos)"
    r"|\bno (?:se )?(?:ha |fue )?(?:encontrad[oa]|encuentra|encontr[óo]|existe)|nicht gefunden|existiert nicht"
    r"|introuvable"
    r"|non trouvée?|n['’]existe (?:pas|plus)|non trovat[oa]|niet gevonden|不存在|找不到|未找到"
    r"|[页頁]面.{0,3}(?:丢失|走丢)|не найден|nie znaleziono|nie istnieje|bulunamadı|見つかりません"
)
_APOLOGY = re.compile(r"(?:wh?o+ps|o+ps|ups|sorry|uh.?oh|oh no|desculpe|lo sentimos|hoppla|oups|désolé|抱歉|error)\W*")
_SEARCH = re.compile(
    r"search(?: results?\b.*|:.*)?|(?:\d+ )?results? for\b.*|resultados? (?:d[ae] (?:la |sua )?(?:busca|pesquisa"
    r"|búsqueda)|para\b).*|busca|pesquisa|búsqueda|suche|such(?:ergebnis|resultat).*|résultats? (?:de (?:la )?recherche"
    r"|pour).*|risultati (?:della|di) ricerca.*|.*搜[索尋][结結]果.*|(?:choose|pick|select) (?:a|your) plan"
    r"|compare products|product comparison|zoekresultaten.*|wyniki wyszukiwania.*|результаты поиска.*"
    r"|arama sonuçları.*|.*検索結果.*"
)
_NEVER_FOR_SALE = re.compile(
    r"(?:(?:your|my|meu|mi|ihr|mein|votre|mon) )?(?:shopping cart|checkout|wish ?list|warenkorb|kasse|merkzettel"
    r"|finalizar (?:compra|pedido)|lista de desej?os|winkelwagen|оформление заказа)"
)
# A basket or a table of delivery rates may also be for sale, so these count only with no buy button.
_SERVICE = re.compile(
    r"(?:(?:your|my|our|meu|minha|seu|sua|tu|mi|su|ihr|dein|mein|votre|mon|nos|il tuo) )?(?:shopping )?"
    r"(?:cart|bag|basket|checkout|wish ?list|carrinho|sacola|carrito|cesta|warenkorb|kasse|panier|carrello"
    r"|winkel(?:wagen|mand)|koszyk|корзина|sepet(?:im)?|(?:ショッピング)?カート|我?的?[购購]物[车車])"
    r"(?: de (?:la )?compras?)?(?: \(\d.*)?|(?:\w+,? ){0,2}pricing(?: plans)?|plans(?: .{1,3} pric\w+)?|planos|planes"
    r"|tarifs|(?:shipping|delivery|returns?|refund|payment)(?: (?:&|and|rates|costs?|charges|info\w*|policy|options"
    r"|methods|returns|delivery))*|versand(?:kosten| (?:&|und) \w+)?|(?:frais de )?livraison|(?:gastos de )?envíos?"
    r"|fretes?|(?:política|formas) de \w+|thank you for .*|(?:order|pedido) confirm\w+|donat\w+|sign in|log ?in"
    r"|our story|faqs?|terms (?:.{1,3} conditions|of \w+)|contact(?: us)?|about us|配送[说說]明"
    r"|spedizion[ei]|verzend(?:ing|kosten)|dostawa(?: i \w+)?|доставка(?: и \w+)?|kargo(?: ve \w+)?|.{0,4}送料.{0,6}"
)
_LIST_CONTROLS = re.compile(
    r"(?:sort(?:ed)? by|ordenar(?: por)?|sortieren(?: nach)?|sortierung|trier(?: par)?|ordina per|.{0,2}排序"
    r"|sorteer op|sortuj(?: wg)?|сортировка|сортировать(?: по)?|sırala(?:ma)?|並び替え)\W*"
    r"|(?:showing|mostrando|exibindo|affichage)\b.{0,30}(?:result|résult|produ|item|article).*"
    r"|\d+ (?:products|results?|produtos|productos|resultados?|produkte|ergebnisse|produits|résultats?"
    r"|prodotti)(?: \w+)?"
)
_POST = re.compile(r"(?:^|/)(?:blogs?|news|noticias|magazine?|ratgeber|actualites|\d{4}/\d\d)/.")
_TOOL = re.compile(
    r"(?:^|/)(?:cart|basket|checkout|wishlist|search|carrinho|busca|pesquisa|carrito|buscar|warenkorb|suche|panier"
    r"|recherche|catalogsearch/result)(?:\.php|\.aspx)?$"
)
_HOME = re.compile(r"(?:[a-z]{2}(?:[-_][a-zA-Z]{2})?|index\.\w+|home)?")


def soft_404(document: Document, heading: str | None, variants: list[Variant]) -> str | None:
    texts = (*title_parts(document.title), *document.first_headings, heading)
    for text in (" ".join(text.split()) for text in texts if text):
        is_its_name = variants and likeness(text, variants[0]["name"] or "") > 0.9 and variants[0]["price"]
        if _NOT_FOUND.search(text.lower()) and not is_its_name:
            return f"it is an error page: {text!r}"
    return None


def other_purpose(box: BuyBox, has_stock: bool) -> str | None:
    """Of a page that declares no product."""
    layout, name = box.layout, box.heading.text.lower() if box.heading else ""
    price = box.best.amount.first if box.best else box.anchor
    leading = [
        layout.pieces[piece].lower() for piece in range(box.anchor + 1, price) if len(layout.pieces[piece]) < 120
    ]
    is_a_service = _SERVICE.fullmatch(name) and not box.buttons and not has_stock
    if is_a_service or _SEARCH.fullmatch(name) or _NEVER_FOR_SALE.fullmatch(name):
        return f"its heading is {name!r}"
    path = path_of(layout.document.url)
    if _TOOL.search(path) and path.count("/") < 2 and not re.match(r"(?:p|products?|items?|shop)/", path):
        return f"its address is /{path}"
    if _APOLOGY.fullmatch(name) and any(map(_NOT_FOUND.search, leading)):
        return f"it is an error page: {name!r}"
    control = next(filter(_LIST_CONTROLS.fullmatch, leading), None)
    if control and not (control[0].isdigit() and len(box.buttons) == 1):  # a set counts its parts too
        return f"it is a listing, with {control!r} above its first price"
    return "it is a home page that features a product" if _features_a_product(box, price) else None


def is_a_post(document: Document) -> bool:
    return document.meta.get("og:type") == "article" or bool(_POST.search(path_of(document.url)))


def _features_a_product(box: BuyBox, price: int) -> bool:
    document = box.layout.document
    if document.parameters or not _HOME.fullmatch(path_of(document.url)):
        return False
    if box.buttons and all(box.surroundings.leads_away(button.piece) for button in box.buttons):
        return True
    pieces = range(max(price - 3, box.anchor + 1), price)
    above = (box.layout.box(piece) for piece in pieces if not is_a_price_label(box.layout.pieces[piece]))
    return any(outer.tag in ("h2", "h3") for inner in above for outer in inner.up_to(inner.depth - 2))
