"""The buy buttons near the product, and what the page says of its stock."""

import re
from dataclasses import dataclass
from functools import lru_cache

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.button_labels import BUY
from evercrawl_extraction.visible.layout import Layout, opens_with
from evercrawl_extraction.visible.surroundings import Surroundings

MAX_BUTTON_TEXT = 45
MAX_STATEMENT = 110
MAX_LOOKS = 12
# Tags may part a button's words.
_says_buy = opens_with(BUY.pattern.replace(" ", r"\s"))
_STATEMENTS = {
    Availability.DISCONTINUED: r"discontinued|descontinuado|descatalogado|fora de linha|已下架|停[产產售]",
    Availability.OUT_OF_STOCK: (
        r"out[ -]of[ -]stock|(?<!almost )(?<!nearly )sold ?out|^(?:0|none) in stock|in stock: no\b|no longer in stock"
        r"|no está en stock|(?:plus|pas) en stock|não está em (?:estoque|stock)|unavailable"
        r"|not (?:currently )?(?:available|in stock)|no longer available|(?:listing|auction) (?:has |was )?ended"
        r"|listing sold|e[sx]gotad[oa]|indispon[ií](?:vel|ble)|(?:sem|fora de) "
        r"(?:estoque|stock)|não (?:está )?disponível|agotad[oa]|sin (?:stock|existencias)|no (?:está )?disponible"
        r"|fuera de stock|nicht zur verfügung|ausverkauft|vergriffen|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager"
        r"|vorrätig)|épuisée?|rupture(?: de stock)?|(?:plus|pas|non) disponible|esaurito|non disponibile|uitverkocht"
        r"|缺[货貨]|[无無][货貨]|售[罄完]|[卖賣]完|[补補][货貨]中|在庫切れ|売り?切れ|品切れ|完売|在庫なし"
        r"|niet (?:meer )?(?:op voorraad|leverbaar)|niedostępn[yae]|wyprzedan[ye]|brak (?:w magazynie|na stanie|towaru)"
        r"|нет в наличии|распродан|tükendi|stokta yok"
    ),
    Availability.BACKORDER: r"back-?order(?:ed)?|sob encomenda|por encomenda|bajo pedido|sur commande|nachbestellt",
    Availability.PREORDER: r"pr[eé]-?(?:order|ven[dt]a|command\w+|ordin\w+)|vorbestell\w+|[预預][售订訂购購]",
    Availability.IN_STOCK: (
        r"in stock|em (?:estoque|stock)|en (?:stock|existencia)|auf lager|(?<!nicht sofort )lieferbar|vorrätig"
        r"|sofort verfügbar|^disponível|^disponib[il]+e|^available$|op voorraad|[有现現][货貨]"
        r"|^dostępny|в наличии|stokta var|在庫あり"
    ),
}
_STATEMENT = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _STATEMENTS.items()))
_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:if|when|once|wenn|falls|si|se|quando|cuando|dès que|back in|image|video|pick-?up|stores?|loja|tienda|filiale"
    r"|magasin|deliver\w*|ship\w*|size|tamanho|talla|größe|taille|colou?r|variant|sizes|payment|reviews?)\b|\?|通知"
)
_offers_news = opens_with(
    r"(?:notify|e-?mail|alert|tell) me(?: (?:when|if) .{0,25}(?:available|stock|back))?\W*$|avise-?me"
    r"|me avise|av[ií]same|benachrichtigen? sie mich|(?:prévenez|avertissez)-moi|me prévenir|到货通知|貨到通知"
)
_STOCK_LABEL = re.compile(r"(?:availability|stock(?: status)?|disponibili\w+|verfügbarkeit) ?:", re.IGNORECASE)
_ON_REQUEST = re.compile(
    r"(?:price|pricing) (?:up)?on (?:request|application|demand)|(?:call|contact us|ask|log ?in|sign in"
    r"|register) (?:for|to (?:see|view))"
    r" (?:a |the |our )?pric|request a quote|see price in (?:cart|bag)|sob consulta|consult[ea]r? (?:o |el )?pre[çc]i?o"
    r"|precio (?:a consultar|bajo (?:consulta|petición))|preis auf anfrage|prix sur demande|sur devis|nous consulter"
    r"|su richiesta|面[议議]|[询詢][价價]|暂无报价|prijs op aanvraag|zapytaj o cenę|cena na zapytanie|цена по запросу"
    r"|fiyat sorunuz"
)


@dataclass(frozen=True, slots=True)
class Button:
    piece: int
    is_usable: bool


def find_buttons(layout: Layout, surroundings: Surroundings, pieces: range) -> list[Button]:
    found = layout.pieces_starting(pieces, MAX_BUTTON_TEXT, _says_buy)
    own = (piece for piece in found[:MAX_LOOKS] if not surroundings.why_foreign(piece, is_button=True))
    return [
        Button(piece, not surroundings.traits(piece) & (traits.HIDDEN | traits.DISABLED))
        for piece in own
        if _is_clickable(layout, piece)
    ]


def stated_stock(layout: Layout, surroundings: Surroundings, pieces: list[int]) -> list[tuple[Availability, int]]:
    """Each statement with its piece, in the order of `pieces`."""
    short = (piece for piece in pieces if len(layout.pieces[piece]) <= MAX_STATEMENT)
    found = [(stock, piece) for piece in short if (stock := _statement_in(layout.pieces[piece]))]
    return [
        (stock, piece)
        for stock, piece in found[:MAX_LOOKS]
        if not surroundings.traits(piece) & traits.HIDDEN and not surroundings.why_foreign(piece)
        if not _is_of_an_option(layout, piece)
    ]


@lru_cache(10_000)  # most texts around a price are its shop's template
def _statement_in(piece: str) -> Availability | None:
    text = piece.lower()
    match = _STATEMENT.search(text)
    if match is None or _OF_SOMETHING_ELSE.search(text[: match.end()] + text[match.end() :].partition(". ")[0]):
        return None
    return Availability(match.lastgroup or "")


def _is_of_an_option(layout: Layout, piece: int) -> bool:
    box = layout.box(piece)
    follows_a_size = piece > 0 and len(layout.pieces[piece - 1]) <= 4 and layout.pieces[piece - 1].isalnum()
    is_in_its_item = follows_a_size and layout.join(piece - 1, piece).tag in ("li", "button")
    return is_in_its_item or bool(box.traits_below(box.depth - 3) & traits.CHOICE)


def is_labelled_as_stock(layout: Layout, piece: int) -> bool:
    return any(_STOCK_LABEL.match(text) for text in layout.pieces[max(piece - 1, 0) : piece + 1])


def offer_to_notify(layout: Layout, surroundings: Surroundings, pieces: range) -> int | None:
    """The piece that offers to write once the product is back."""
    found = layout.short_pieces(pieces, 2 * MAX_STATEMENT, _offers_news)[:MAX_LOOKS]
    return next(
        (n for n in found if not surroundings.traits(n) & traits.HIDDEN and not surroundings.why_foreign(n)), None
    )


def stock_in(text: str) -> Availability | None:
    if found := _STATEMENT.search(text.lower()):
        return Availability(found.lastgroup or "")
    return Availability.IN_STOCK if BUY.match(text.lower()) else None


def price_on_request(layout: Layout, surroundings: Surroundings, pieces: range) -> str | None:
    found = (
        n for n in pieces if len(layout.pieces[n]) <= MAX_STATEMENT and _ON_REQUEST.search(layout.pieces[n].lower())
    )
    own = (
        n
        for n in found
        if not surroundings.traits(n) & traits.HIDDEN and not surroundings.why_foreign(n, is_button=True)
    )
    return next((layout.pieces[piece] for piece in own), None)


def _is_clickable(layout: Layout, piece: int) -> bool:
    box = layout.box(piece)
    is_heading = any(outer.tag in ("h1", "h2", "h3", "th") for outer in box.up_to(box.depth - 2))
    return not is_heading
