"""A page's offers, as a pure function of its URL and its text: gather what each source says, then decide."""

from dataclasses import replace

from evercrawl_core.contracts.cuts import CUT_MARK, HIDES_OFFERS, Cut
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.web.bot_challenges import challenge_in
from evercrawl_core.web.html_page import HtmlPage, TooDeepError
from evercrawl_core.web.product_names import title_parts
from evercrawl_extraction.decide import page_kind
from evercrawl_extraction.decide.currency import settle_currency
from evercrawl_extraction.decide.interstitials import why_an_interstitial
from evercrawl_extraction.decide.own_product import merged_variants, own_products
from evercrawl_extraction.decide.page_purpose import soft_404
from evercrawl_extraction.decide.price import settle_prices
from evercrawl_extraction.decide.selected_variant import chosen_by_form, chosen_by_url
from evercrawl_extraction.decide.shop_rules import Match, apply_rules, match_rules, select_by_rules
from evercrawl_extraction.decide.stock import settle_stock, shown_stock
from evercrawl_extraction.decide.variant_clues import buy_form, variant_ids
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Evidence, Reading, Variant
from evercrawl_extraction.limits import gathering_cuts, note_cut
from evercrawl_extraction.sources.all_sources import read_sources
from evercrawl_extraction.sources.platforms.app_products import app_products
from evercrawl_extraction.sources.platforms.magento import price_box_products
from evercrawl_extraction.values import MAX_TEXT
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.codes import code_in_url, labelled_values
from evercrawl_extraction.visible.dropdowns import listed_products
from evercrawl_extraction.visible.heading import find_heading
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.specifications import find_specifications
from evercrawl_extraction.visible.unshown_prices import unshown_products

MAX_SPECIFIED_VARIANTS = 200  # beyond them, repeating a product's specifications would outweigh its page
MAX_SPECIFIED_CHARACTERS = 2**20  # all of a page's offers travel as one record
_LABELLED = ("sku", "gtin", "mpn", "brand", "seller", "condition")


def read_page(html: HtmlPage, url: str, hints: Hints | None = None) -> Reading:
    with gathering_cuts() as cuts:
        reading = _read(html, url, hints or Hints())
    reading.cuts = sorted(cuts if reading.offers else cuts & HIDES_OFFERS)
    if cuts:
        flags = {cut.value for cut in cuts}
        reading.offers = [replace(offer, flags=sorted(flags.union(offer.flags))) for offer in reading.offers]
    return reading


def _read(html: HtmlPage, url: str, hints: Hints) -> Reading:
    reading = Reading()
    selected = select_by_rules(html, hints.rules, reading)
    try:
        document = Document(html, url)
    except TooDeepError as error:
        note_cut(Cut.PAGE)
        return Reading(no_offer_reason=f"{Outcome.TOO_LARGE}: {error}")
    if CUT_MARK in document.meta:
        note_cut(Cut.PAGE)
    if challenge := challenge_in(html):
        return Reading(no_offer_reason=f"it is a challenge page: {challenge!r}")
    sources = read_sources(document, reading.rejections)
    layout = Layout(document)
    heading = find_heading(layout, sources.names)
    name = heading.text if heading else None
    own = own_products(sources.products, document, name, reading.rejections)
    box = BuyBox(layout, heading, sources.currency or hints.currency)
    may_hide_its_price = not box.best and (box.buttons or box.cards < page_kind.MIN_CARDS)
    if may_hide_its_price and not any(product.is_priced for product in own):
        own += (
            app_products(document, name)
            or listed_products(box)
            or unshown_products(box)
            or price_box_products(document)
        )
    variants = merged_variants(own)
    matches = match_rules(selected, hints.rules, sources.currency or hints.currency, reading)
    stock = shown_stock(box)

    reason = missing = soft_404(document, name, variants)
    if reason is None and not _rule_finds_its_price(matches, box):
        reason = page_kind.why_not_its_own(box, variants, sources.types, stock[0] if stock else None)
    is_declared = bool(variants)
    variants = variants or [Variant()]
    chosen = chosen_by_url(variants, document) or chosen_by_form(variants, document)
    shown = settle_prices(variants, chosen, box, reading.rejections)
    if reason is None or reason == page_kind.NO_BUY_BOX:
        _describe(shown, variants, box)
        if reason and page_kind.is_unpriced_product(box, shown, stock is not None):
            reason = None
    if reason or not (is_declared or shown["name"] or matches):
        reading.no_offer_reason = reason
        reading.browser_reason = page_kind.browser_reason(box)
        reading.interstitial = None if missing else why_an_interstitial(box, reading.browser_reason)
        return reading

    settle_stock(shown, box, stock, has_siblings=len(variants) > 1)
    apply_rules(hints.rules, matches, shown, variants, reading)
    settle_currency(variants, shown, document, layout.text, hints.currency)
    reading.buy_form = buy_form(box, is_alone=len(variants) == 1)
    reading.shop_names = [document.meta.get("og:site_name", ""), *title_parts(document.title)[1:]]
    for variant, variant_id in sorted(
        zip(variants, variant_ids(variants, document), strict=True), key=lambda pair: pair[0] is not shown
    ):
        reading.variant_ids.append(variant_id)
        reading.offers.append(_offer(variant, url))
        reading.evidence.append(variant.evidence)
    if not shown["price"] and not shown["no_price_reason"]:
        reading.browser_reason = page_kind.browser_reason(box)
    return reading


def _rule_finds_its_price(matches: dict[str, Match], box: BuyBox) -> bool:
    """A rule such as `.price` also matches the cards of a listing."""
    match = matches.get("price")
    if match is None or not match.is_alone:
        return False
    is_on_a_card = any(amount.value == match.value for amount, reason in box.foreign if "card" in reason)
    return not is_on_a_card or any(one.value == match.value for one in box.candidates)


def _describe(shown: Variant, variants: list[Variant], box: BuyBox) -> None:
    """Fills in from the visible page what no source declares."""
    is_alone = len(variants) == 1
    missing = {name for name in _LABELLED if not shown[name] and (is_alone or name not in ("sku", "gtin", "mpn"))}
    for name, value, evidence in labelled_values(box, missing):
        for variant in variants if name == "brand" else [shown]:
            variant.put(evidence, **{name: value})
    if is_alone and not shown["sku"] and (code := code_in_url(box)):
        shown.put(code[1], sku=code[0])
    specifications = find_specifications(box)
    if not box.heading and box.buttons:
        shown.fill(Evidence("page", "the title"), name=next(iter(title_parts(box.layout.document.title)), None))
    specified, size = 0, sum(map(len, (*specifications, *specifications.values())))
    for number, variant in enumerate(variants):
        specified += size + len(str(variant["specifications"]))
        if box.heading:
            put = variant.put if variant.evidence.get("name") == Evidence("opengraph") else variant.fill
            put(Evidence("page", f"the heading {box.heading.box.describe()}"), name=box.heading.text)
        if (number >= MAX_SPECIFIED_VARIANTS or specified > MAX_SPECIFIED_CHARACTERS) and variant is not shown:
            if specifications or variant["specifications"]:
                note_cut(Cut.DETAILS)
            variant.drop("specifications")
        elif specifications:
            variant.put(Evidence("page"), specifications=specifications | (variant["specifications"] or {}))


def _offer(variant: Variant, url: str) -> Offer:
    price, regular = variant["price"], variant["regular_price"]
    if not price or (regular and regular <= price):
        variant.drop("regular_price")
    if price:
        variant.values |= {"no_price_reason": None, "price_source": variant.evidence["price"].source}
    else:
        variant.values.setdefault("no_price_reason", "the page shows no price")
    offer = Offer(url=url, **variant.values)
    texts = (offer.name, offer.brand, offer.seller, *offer.options.values(), *offer.specifications.values())
    if any(len(text or "") >= MAX_TEXT for text in texts):
        note_cut(Cut.DETAILS)
    return offer
