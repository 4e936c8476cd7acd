"""What an element's class names and like attributes say of it."""

import re
from functools import lru_cache

PRICE, CURRENT, OLD, STRUCK, HIDDEN, ELSEWHERE, CHROME, TITLE, CENTS, DISABLED, CHOICE, SELECTED = (
    1 << bit for bit in range(12)
)
SAVING, SHIPPING, UNIT, INSTALMENT, PIX, MEMBER, COUPON, SUBSCRIPTION, NO_TAX, ADD_ON, BUY_BOX = (
    1 << bit for bit in range(12, 23)
)
# A word of a class name, or two neighbours run together.
_WORDS = {
    PRICE: "price prices pricing preco precio preis prix prezzo prijs pris cena amount money cost valor priceblock "
    "ourprice saleprice dealprice productprice itemprice prc",
    CURRENT: "current sale final special now our ourprice saleprice dealprice pricetopay topay actual new por selling "
    "best main primary atual",
    OLD: "old oldprice was wasprice compare compareat listprice pricelist rrp msrp mrp uvp original orig before "
    "previous regular regularprice retail marketprice precode valorde pricede antigo anterior antes ancien "
    "streichpreis pseudoprice basisprice secondaryprice",
    STRUCK: "strike striked strikethrough strikeout struck crossed linethrough barre barred tachado riscado "
    "durchgestrichen slashed",
    ELSEWHERE: "related recommend recommended recommendation recommendations recs upsell upsells upselling crosssell "
    "crosssells crossselling similar alsobought alsolike alsoviewed youmay recently recentlyviewed boughttogether fbt "
    "sponsored suggested suggestions complementary accessories relacionados recomendados similares comparison sims "
    "minicart cartdrawer drawercart sidecart cartpopup cartsummary shoppingcart announcement newsletter facet facets "
    "filter filters breadcrumb breadcrumbs megamenu reviews comments bestsellers othersellers moresellers",
    CHROME: "header footer nav navbar navigation menu topbar banner sidebar modal popup popover tooltip carousel "
    "slider swiper slick owl",
    BUY_BOX: "buybox buyblock buyarea buysection purchasebox",
    TITLE: "title name heading headline nome titulo titel titre nombre",
    CENTS: "cents cent centavos decimal decimals fraction frac sup superscript",
    DISABLED: "disabled",
    SELECTED: "selected active checked",
    CHOICE: "swatch swatches option options twister",
    SAVING: "save saving savings saved yousave economia ahorro ersparnis discountamount cashback",
    SHIPPING: "shipping delivery frete envio versand livraison postage",
    UNIT: "unitprice priceunit perunit priceper grundpreis ppu",
    INSTALMENT: "installment installments instalment instalments parcela parcelas parcelado parcelamento cuotas "
    "financing klarna afterpay affirm monthly",
    PIX: "pix",
    MEMBER: "member members memberprice loyalty clubprice clubcard vip",
    COUPON: "coupon cupom cupon voucher",
    SUBSCRIPTION: "subscription subscribe sns",
    NO_TAX: "excludingtax excltax extax exvat excvat exclvat withouttax pricenet netprice",
    ADD_ON: "addon addons warranty protection giftwrap ecotax subtotal",
}
_TRAIT_OF = {word: trait for trait, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDES = re.compile(r"(?:^| )(?:(?:a|aok|is|u|js|ng)-)?(?:hidden|hide|d-none|invisible)(?: |$)")
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_DENIES = ("no", "not", "non", "has", "with", "without")
_TAG_TRAITS = {
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("nav", "footer"), ELSEWHERE),
    **dict.fromkeys(("header", "aside", "dialog"), CHROME),
    "ins": CURRENT,
    "sup": CENTS,
    "label": CHOICE,
}
_NAMING = (
    "class",
    "id",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-price-type",
    "data-qa",
    "data-automation",
    "data-hook",
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def of_element(tag: str, attributes: dict[str, str | None], striking_classes: frozenset[str]) -> int:
    found = _TAG_TRAITS.get(tag, 0)
    names = " ".join(filter(None, map(attributes.get, _NAMING)))[:500]
    if tag == "footer" and "product" in names:
        found = 0
    found |= traits_of(f"{tag} {names}" if "-" in tag else names)
    if style := attributes.get("style"):
        found |= HIDDEN * bool(_HIDING_STYLE.search(style)) | STRUCK * ("line-through" in style)
    if "hidden" in attributes:
        found |= HIDDEN
    if "disabled" in attributes or attributes.get("aria-disabled") == "true":
        found |= DISABLED
    if "true" in map(attributes.get, ("aria-checked", "aria-selected", "aria-pressed", "aria-current")):
        found |= SELECTED
    if attributes.get("data-a-strike") or not striking_classes.isdisjoint(names.split()):
        found |= STRUCK
    return found


@lru_cache(maxsize=4096)
def traits_of(names: str) -> int:
    traits = HIDDEN if _HIDES.search(names) and not _SHOWN_WHEN_WIDE.search(names) else 0
    for name in names.split():
        if ":" in name:
            continue  # a utility class for one state, such as disabled:opacity-50
        last = ""
        for word in map(str.lower, _WORD.findall(name)):
            traits |= _TRAIT_OF.get(last + word, 0) | (0 if last in _DENIES else _TRAIT_OF.get(word, 0))
            last = word
    is_a_summary = traits & PRICE and "eview" in names  # a row that holds both the price and the stars
    return traits & ~ELSEWHERE if is_a_summary else traits
