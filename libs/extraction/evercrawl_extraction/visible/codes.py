"""The SKU, GTIN, part number and like facts that a page states beside a label, or in its form."""

import re
from collections.abc import Callable, Iterator

from evercrawl_extraction.findings import Evidence
from evercrawl_extraction.values import clean_code, clean_condition, clean_gtin, clean_text
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.layout import opens_with

MAX_LOOKS = 30
MAX_LINE = 79
_NUMBER = r"(?:\.? ?-?(?:number|no\b\.?|nr\b\.?|nummer|code|id\b|#))"
_LABELS = {
    "sku": (
        rf"sku{_NUMBER}?|asin|(?:ebay )?(?:item|article|artikel|art\.|product|produkt|stock|catalog(?:ue)?|web"
        rf"|bestell|style)"
        rf"{_NUMBER}|r[ée]f(?:\.|[ée]r[eê]nc(?:e|ia)(?: produit)?)?|c[óo]d(?:\.|igo"
        rf"|ice)?(?: (?:d[oe]l? )?(?:prod\w+|art\w+))?"
        r"|code (?:article|produit)|num[ée]ro d['e’] ?(?:article|l['’]objet|artículo)(?: ebay)?"
        r"|商品[编編货貨][号號码碼]|[货貨][号號]|商品(?:番号|コード)|品番|kod produktu|nr katalogowy|артикул|код товара"
        r"|(?:stok|ürün) kodu"
    ),
    "gtin": r"ean(?:-?13)?|gtin(?:-?1\d)?|upc|isbn(?:-?13)?|bar ?code|c[óo]digo de barras|条形?码",
    "mpn": rf"mpn|(?:manufacturer(?:'s)? |mfr\.? )?part{_NUMBER}|hersteller(?:artikel)?{_NUMBER}",
    "brand": r"brand|marca|marke|marque|品牌",
    "seller": r"(?:ships from and )?sold (?:and shipped )?by|seller|vendido (?:e entregue |y enviado )?por|vendedor"
    r"|verkauft? (?:und versand )?(?:von|durch)|verkäufer|vendu (?:et expédié )?par|vendeur|venduto da|卖家",
    "condition": r"condition|condi[çc][ãa]o|condici[óo]n|estado|(?:artikel)?zustand|état|condizione",
}
_LABEL = re.compile(
    r"\W{{0,3}}(?:{})(?!(?<=[a-z])[a-z])[\u200e\u200f ]*(?P<colon>[:：#.]?)[\u200e ]*".format(
        "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
    ),
    re.IGNORECASE,
)
_may_be_a_label = opens_with(r"\W{{0,3}}(?:{})".format("|".join(_LABELS.values())))
_CODE = re.compile(r"#?([A-Za-z0-9][\w./-]{0,40}[A-Za-z0-9]|\d+)[)\]〉】）]?(?: [|·–-].*| \(.*|[.,])?", re.ASCII)
_ID_FIELD = re.compile(r"sku|asin|(?:product|item|article|goods|prod|^p)s?[_-]?(?:id|no|code)|id_product", re.I)
_URL_TOKEN = re.compile(r"[A-Za-z0-9]{5,20}")


def _as_code(text: str) -> str | None:
    found = _CODE.fullmatch(text)
    return clean_code(found[1]) if found and (not found[1].isalpha() or found[1].isupper()) else None


def _as_name(text: str) -> str | None:
    return clean_text(text.rstrip(".")) if len(text) <= 50 and not text.endswith(":") else None


_CLEANERS: dict[str, Callable[[str], str | None]] = {
    "sku": _as_code,
    "gtin": clean_gtin,
    "mpn": _as_code,
    "brand": _as_name,
    "seller": _as_name,
    "condition": clean_condition,
}


def labelled_values(box: BuyBox, wanted: set[str]) -> Iterator[tuple[str, str, Evidence]]:
    """The first of each from the heading down, or else above it. But a code that the URL repeats is the surest."""
    found: dict[str, tuple[str, str, Evidence]] = {}
    for name, value, evidence in _labelled(box, wanted) if wanted else ():
        if name not in found or (name == "sku" and value in box.layout.document.url and len(value) > 4):
            found[name] = (name, value, evidence)
    return iter(found.values())


def _labelled(box: BuyBox, wanted: set[str]) -> Iterator[tuple[str, str, Evidence]]:
    pieces, looks = box.layout.pieces, 0
    starts = box.layout.short_pieces(range(max(box.anchor - 30, 0), len(pieces)), MAX_LINE, _may_be_a_label)
    for piece in sorted(starts, key=lambda piece: (piece < box.anchor, abs(piece - box.anchor))):
        label = _LABEL.match(pieces[piece])
        name = label and next(name for name in _LABELS if label[name])
        if not label or name not in wanted:
            continue
        rest = pieces[piece][label.end() :]
        needs_colon = name in ("brand", "condition") or (name == "seller" and " " not in label[name])
        if rest and needs_colon and not label["colon"]:
            continue
        following = [text for one in pieces[piece + 1 : piece + 3] if (text := one.strip(":：#\u200e\u200f "))]
        if not rest and needs_colon and not label["colon"] and box.layout.box(piece).tag not in ("th", "td", "dt"):
            continue
        if value := _CLEANERS[name](rest or next(iter(following), "")):
            if (looks := looks + 1) > MAX_LOOKS:
                return
            is_hidden = name in ("seller", "condition") and box.surroundings.traits(piece) & traits.HIDDEN
            if not is_hidden and not box.surroundings.why_foreign(piece, is_button=True):
                yield name, value, Evidence("page", f"after the label {label[name]!r}")


def code_in_url(box: BuyBox) -> tuple[str, Evidence] | None:
    """A part of the URL is the shop's code only if its parameter or a field of the page calls it that."""
    document = box.layout.document
    for name, value in document.parameters.items():
        if re.fullmatch(r"sku|pid|(?:product|item)_?id", name) and _URL_TOKEN.fullmatch(value):
            return value, Evidence("url", f"the parameter {name}")
    addresses = " ".join(url.split("/", 3)[3] for url in (document.url, document.canonical) if url)
    tokens = {token.lower() for token in _URL_TOKEN.findall(addresses) if not token.isalpha()}
    for node in document.tags["input"] if tokens else ():
        value = node.attrs.get("value") or ""
        if value.lower() in tokens and _ID_FIELD.search(name := node.attrs.get("name") or node.attrs.get("id") or ""):
            return value, Evidence("page", f"in the URL, and in the field {name[:40]!r}")
    return None
