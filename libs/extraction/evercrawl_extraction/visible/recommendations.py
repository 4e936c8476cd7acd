"""The parts of a page whose title says that they offer other things, such as "You may also like"."""

from evercrawl_extraction.visible.layout import Box, Layout, opens_with

MAX_BLOCKS = 8
MAX_TITLE = 70
MAX_PIECES = 150
_is_a_title = opens_with(
    r"you (?:may|might|will) also|you might (?:like|be)|(?:related|similar|recommended|more|other) (?:products"
    r"|items)|(?:customers|people|others|shoppers) (?:who|also)|(?:frequently|often) bought|recently viewed"
    r"|recommended for|complete (?:the|your) |(?:pairs?|goes|works) (?:it |well |great )?with|pair it|shop the look"
    r"|we also recommend|(?:other|more) (?:sellers|buying)|don.t forget|best ?sellers|(?:optional )?(?:accessories"
    r"|add-?ons|extras)$|(?:produtos|productos|artículos|artigos) (?:relacionados|similares|semelhantes|recomendados)"
    r"|quem (?:viu|comprou)|compre junto|veja também|aproveite (?:e|também)|(?:você )?também (?:pode|vai|poderá)"
    r"|você pode (?:gostar|se)|también (?:te|le) (?:puede|podría|recom)|te (?:puede|podría) (?:interesar|gustar)"
    r"|o[ut]t?ros vendedores|ähnliche (?:produkte|artikel)|kunden (?:kauften|haben|,? ?die)|das könnte (?:ihnen|dir)"
    r"|wird oft zusammen|dazu pass|passend dazu|(?:passendes )?zubehör$|zuletzt angesehen|(?:weitere"
    r"|andere) (?:anbieter|verkäufer)|vous (?:aimerez|pourriez)|(?:produits|articles) (?:similaires|associés"
    r"|complémentaires|apparentés)|autres vendeurs|souvent achetés|complétez |prodotti (?:correlati|simili)"
    r"|potrebbe (?:piacerti|interessarti)|猜你喜[欢歡]|看了又看|相[关關](?:商品|[产產]品|推[荐薦])|[为為][你您]推[荐薦]"
    r"|[热熱][销銷](?:商品|推荐|排行)|推荐搭配|(?:gerelateerde|vergelijkbare) producten|anderen (?:bekeken|kochten)"
    r"|(?:podobne|polecane) produkty|produkty powiązane|(?:похожие|сопутствующие) товары|с этим товаром"
    r"|(?:benzer|ilgili) ürünler|関連商品|おすすめ商品|この商品を(?:買った|見た)"
)


def recommendation_blocks(layout: Layout, heading: int) -> list[range]:
    """Each begins with its title. Only those below the heading are looked for."""
    below = range(min(heading + 2, len(layout.pieces)), min(heading + 450, len(layout.pieces)))
    titles = layout.short_pieces(below, MAX_TITLE, _is_a_title)
    return [_block(layout, n, heading) for n in titles[:MAX_BLOCKS] if not _is_a_control(layout.box(n))]


def _is_a_control(box: Box) -> bool:
    return any(outer.tag in ("a", "button", "li", "td") for outer in box.up_to(box.depth - 2))


def _block(layout: Layout, title: int, heading: int) -> range:
    """The largest box that starts with the title. Where that is the title alone, the boxes alike that follow it."""
    floor = max(layout.join(title, heading).depth, layout.join(title - 1, title).depth)
    own = _outermost(layout, title, floor)
    end = layout.extent(title, own, MAX_PIECES).stop if own else title + 1
    if end > title + 2:
        return range(title, end)
    kind = None
    while end < min(title + MAX_PIECES, len(layout.pieces)) and layout.join(title, end).depth == floor:
        box = _outermost(layout, end, floor)
        if box is None or box.kind != (kind := kind or box.kind):
            break
        end = layout.extent(end, box, MAX_PIECES).stop
    return range(title, end)


def _outermost(layout: Layout, piece: int, depth: int) -> Box | None:
    return next(reversed(list(layout.box(piece).up_to(depth))), None)
