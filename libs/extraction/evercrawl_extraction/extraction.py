"""A page's offers, as a pure function of its URL and its text: gather what each source says, then decide."""

from dataclasses import replace
from datetime import date

from evercrawl_core.contracts.cuts import CUT_MARK, HIDES_OFFERS, Cut
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.web.bot_challenges import challenge_in
from evercrawl_core.web.html_page import HtmlPage, TooDeepError
from evercrawl_core.web.product_names import title_parts
from evercrawl_core.web.urls import digest
from evercrawl_extraction.decide.currency import settle_currency
from evercrawl_extraction.decide.description import describe
from evercrawl_extraction.decide.interstitials import browser_reason, soft_404, why_an_interstitial
from evercrawl_extraction.decide.own_product import merged_variants, own_products
from evercrawl_extraction.decide.page_kind import MIN_CARDS, why_not_its_own
from evercrawl_extraction.decide.price import PriceChoice, choose_price, settle_prices
from evercrawl_extraction.decide.ranker import FITTED, Rankers
from evercrawl_extraction.decide.selected_variant import chosen_by_form, chosen_by_url
from evercrawl_extraction.decide.shop_rules import Match, apply_rules, match_rules, select_by_rules
from evercrawl_extraction.decide.sku import settle_sku
from evercrawl_extraction.decide.stock import settle_stock
from evercrawl_extraction.decide.variant_clues import buy_form, variant_ids
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Reading, Variant
from evercrawl_extraction.limits import gathering_cuts, note_cut
from evercrawl_extraction.loose_json import PARSED
from evercrawl_extraction.places import Places
from evercrawl_extraction.sources.all_sources import read_sources
from evercrawl_extraction.sources.platforms.app_products import app_products
from evercrawl_extraction.sources.platforms.magento import price_box_products
from evercrawl_extraction.values import MAX_TEXT
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.card_prices import card_prices
from evercrawl_extraction.visible.codes import labelled_values
from evercrawl_extraction.visible.dropdowns import listed_products
from evercrawl_extraction.visible.heading import find_heading
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import PAYABLE, Role
from evercrawl_extraction.visible.unshown_prices import unshown_products


def read_page(
    html: HtmlPage, url: str, hints: Hints | None = None, today: date | None = None, rankers: Rankers = FITTED
) -> Reading:
    """`today` is the day of the fetch, by which a sale in the markup is on or over."""
    parsed = PARSED.set([])
    try:
        with gathering_cuts() as cuts:
            reading = _read(html, url, hints or Hints(), today, rankers)
    finally:
        PARSED.reset(parsed)
    reading.cuts = sorted(cuts if reading.offers else cuts & HIDES_OFFERS)
    if cuts:
        flags = {cut.value for cut in cuts}
        reading.offers = [replace(offer, flags=sorted(flags.union(offer.flags))) for offer in reading.offers]
    return reading


def _read(html: HtmlPage, url: str, hints: Hints, today: date | None, rankers: Rankers) -> Reading:
    reading = Reading()
    selected = select_by_rules(html, hints.rules, reading)
    try:
        document = Document(html, url, today)
    except TooDeepError as error:
        note_cut(Cut.PAGE)
        return Reading(no_offer_reason=f"{Outcome.TOO_LARGE}: {error}")
    if CUT_MARK in document.meta:
        note_cut(Cut.PAGE)
    if challenge := challenge_in(html):
        return Reading(no_offer_reason=f"it is a challenge page: {challenge!r}")
    sources, places = read_sources(document, reading.rejections), Places(document, PARSED.get())
    reading.is_dated = sources.is_dated
    layout = Layout(document)
    box = BuyBox(layout, find_heading(layout, sources.names), sources.currency or hints.currency)
    own = own_products(sources.products, document, box.name, reading.rejections)
    variants, chosen, price = _priced(own, box, rankers)
    matches = match_rules(selected, hints.rules, sources.currency or hints.currency, reading)
    if missing := soft_404(box, variants):
        return replace(reading, no_offer_reason=missing, browser_reason=browser_reason(box))

    declared = variants[0].copy() if variants else None
    variants = variants or [Variant()]
    shown = settle_prices(price, variants, chosen, box, reading.rejections)
    labelled = labelled_values(box)
    settle_sku(shown, variants, box, labelled, rankers["sku"])
    if not _rule_finds_its_price(matches, box):
        reading.no_offer_reason = why_not_its_own(box, shown, price, declared, sources.types, rankers["kind"])
    if reading.no_offer_reason:
        if box.cards or len(box.candidates) > 1:
            reading.listing = digest(document.title, *(str(amount.value) for amount in box.amounts))[:16]
        return replace(reading, browser_reason=browser_reason(box), interstitial=why_an_interstitial(box))

    describe(shown, variants, box, labelled)
    settle_stock(shown, box, price.shown, rankers["stock"], has_siblings=len(variants) > 1)
    apply_rules(hints.rules, matches, shown, variants, reading)
    settle_currency(variants, shown, document, layout.text, hints.currency)
    used = [*variants, *(variant for product in own for variant in product.variants)]
    reading.card_prices = card_prices(box, declared["price"] if declared else None, used)
    reading.buy_form = buy_form(box, is_alone=len(variants) == 1)
    reading.shop_names = [document.meta.get("og:site_name", ""), *title_parts(document.title)[1:]]
    reading.rejections = [one for one in reading.rejections if "price" not in matches or one.source != "page"]
    pairs = zip(variants, variant_ids(variants, document), strict=True)
    for variant, variant_id in sorted(pairs, key=lambda pair: pair[0] is not shown):
        if variant["price"]:
            variant.evidence["price"] = replace(variant.evidence["price"], place=places.of(variant.spot))
        reading.variant_ids.append(variant_id)
        reading.known_as.append(variant.known_as)
        reading.offers.append(_offer(variant, url))
        reading.evidence.append(variant.evidence)
    if not shown["price"] and not shown["no_price_reason"]:
        reading.browser_reason = browser_reason(box)
    return reading


def _priced(own: list[Product], box: BuyBox, rankers: Rankers) -> tuple[list[Variant], Variant | None, PriceChoice]:
    """The variants, the one that is selected, and its price. An application's state, being slow, comes last."""
    document, price = box.layout.document, None
    if not any(product.is_priced for product in own):
        price = choose_price(box, [], None, rankers["price"])
        if price.shown and price.shown.role == Role.FROM:
            own += listed_products(box)
        elif (not price.shown or price.rival) and (box.buttons or box.cards < MIN_CARDS):
            own += (
                app_products(document, box.name)
                or listed_products(box)
                or unshown_products(box)
                or price_box_products(document)
            )
    variants = merged_variants(own, {one.value for one in box.candidates if one.role in PAYABLE})
    chosen = chosen_by_url(variants, document) or chosen_by_form(variants, document)
    if price is None or any(product.is_priced for product in own):
        price = choose_price(box, variants, chosen, rankers["price"])
    return variants, chosen, price


def _rule_finds_its_price(matches: dict[str, Match], box: BuyBox) -> bool:
    """A rule such as `.price` also matches the cards of a listing."""
    match = matches.get("price")
    if match is None or not match.is_alone:
        return False
    is_on_a_card = any(amount.value == match.value for amount, reason in box.foreign if "card" in reason)
    return not is_on_a_card or any(one.value == match.value for one in box.candidates)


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
