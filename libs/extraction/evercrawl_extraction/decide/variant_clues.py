"""What tells a page's variants apart besides their codes and options. Their order never does."""

import re
from collections import Counter
from collections.abc import Iterator

from evercrawl_core.web.page_marks import Mark
from evercrawl_core.web.urls import name_of, split_url
from evercrawl_extraction.document import VARIANT_PARAMETERS, Document, web_url
from evercrawl_extraction.findings import BuyForm, Variant
from evercrawl_extraction.visible.buy_box import BuyBox

MAX_CHOICES = 200
MAX_ID = 200
_NAMES_A_VARIANT = re.compile(
    r"^id$|variant|variation|option|attribute|group\[|size|colou?r|weight|pack|gr(ö|oe)(ß|ss)e|farbe|taille|couleur"
    r"|talla|tamanho|taglia|maat|rozmiar",
    re.IGNORECASE,
)
_NAMES_NO_VARIANT = re.compile(r"q(uanti)?ty|menge|sort|page|limit|curr|lang|countr|rating|shipping", re.IGNORECASE)


def variant_ids(variants: list[Variant], document: Document) -> list[str | None]:
    """The platform's id, else what sets the variant's own URL apart. One that variants share is none."""
    links = [variant.link or "" for variant in variants]
    if len(variants) == 1:
        in_its_link = _variant_in(links[0], document) or _combination_in(links[0])
        ids = [variants[0].key or in_its_link or _variant_in(document.url, document)]
    else:
        ids = [variant.key or _own_part(link, document) for variant, link in zip(variants, links, strict=True)]
    counts = Counter(ids)
    return [one[:MAX_ID] if one and counts[one] == 1 else None for one in ids]


def buy_form(box: BuyBox, *, is_alone: bool) -> BuyForm:
    controls = list(_controls(box))[:MAX_CHOICES] if is_alone else []
    selected = sorted(choice for choice, is_selected in controls if is_selected)
    return BuyForm(bool(box.buttons), tuple(selected), tuple(choice for choice, _ in controls if selected))


def _controls(box: BuyBox) -> Iterator[tuple[str, bool]]:
    document = box.layout.document
    tags, price_start = document.tags, _price_start(box)

    def without_its_price(label: str) -> str:
        """Or a new price would pass for another choice."""
        return price_start.split(label)[0].strip()

    for select in tags["select"][:20]:
        if _chooses_a_variant(name := select.attrs.get("name") or select.id or ""):
            options = select.css("option")[:MAX_CHOICES]
            chosen = next((number for number, option in enumerate(options) if "selected" in option.attrs), 0)
            for number, option in enumerate(options):
                if value := option.attrs["value"] if "value" in option.attrs else without_its_price(option.text()):
                    yield f"{name}={value}"[:MAX_ID], number == chosen
    for field in tags["input"]:
        if field.attrs.get("type") == "radio" and _chooses_a_variant(name := field.attrs.get("name") or ""):
            yield f"{name}={field.attrs.get('value')}"[:MAX_ID], "checked" in field.attrs
    for group in (
        document.tree.css("[role=radiogroup]")[:20] if document.html.outline.may_have(Mark.RADIO_GROUP) else ()
    ):
        if _chooses_a_variant(name := group.attrs.get("aria-label") or group.attrs.get("aria-labelledby") or ""):
            for swatch in group.css("[aria-checked]")[:MAX_CHOICES]:
                value = swatch.attrs.get("value") or without_its_price(swatch.attrs.get("aria-label") or swatch.text())
                yield f"{name}={value}"[:MAX_ID], swatch.attrs.get("aria-checked") == "true"


def _price_start(box: BuyBox) -> re.Pattern[str]:
    """Mostly by the page's own signs, since on another page "10 Ft" is a length."""
    signs = "|".join(map(re.escape, sorted({"$", "€", "£", *(one.amount.sign for one in box.candidates)} - {""})))
    return re.compile(rf"\(| [-–] |(?:{signs})\s?\d|\d[\d.,-]{{0,20}}\s?(?:{signs})(?!\w|\s\d)")


def _chooses_a_variant(name: str) -> bool:
    return bool(_NAMES_A_VARIANT.search(name)) and not _NAMES_NO_VARIANT.search(name)


def _variant_in(link: str, document: Document) -> str | None:
    if "?" not in link or (url := web_url(link, document.url)) is None:
        return None
    parameters = split_url(url)[1]
    return "&".join(one.partition("=")[2] for one in parameters if name_of(one).lower() in VARIANT_PARAMETERS) or None


def _combination_in(link: str) -> str:
    """PrestaShop's `#/1-size-s/8-color-white`, by the numbers, which all its languages share."""
    return "/".join(re.findall(r"/(\d+)-", link.partition("#")[2]))


def _own_part(link: str, document: Document) -> str | None:
    """Without the product's own path where it can, since that changes with the slug."""
    if named := _variant_in(link, document):
        return named
    url, fragment = web_url(link, document.url), link.partition("#")[2]
    address, parameters = split_url(url) if url else ("", [])
    return "&".join(filter(None, (*parameters, fragment))) or address.rstrip("/").rpartition("/")[2] or None
