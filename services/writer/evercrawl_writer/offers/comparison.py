"""Whether two sets of clues are of one offer. In doubt they are not: a false merge raises false alarms in every run."""

import re

from evercrawl_core.web.barcodes import check_digit
from evercrawl_core.web.product_names import likeness, words_of
from evercrawl_core.web.urls import name_of
from evercrawl_writer.offers.clues import Clues

MIN_CODE = 3  # characters. A shorter one is likelier a placeholder than a name
ALIKE_NAMES = 0.5  # the likeness above which a name counts as reworded, and not as another product's
_MODELS = frozenset("pro max plus mini ultra lite air se xl ii iii iv v2 mk2 gen2".split())
_COMPANY_WORDS = frozenset("gmbh limited corp company sarl shop store online official".split())
_NUMBER = r"\d+(?:[.,]\d+)?"
_PROMOTION = re.compile(rf"{_NUMBER} ?[%€$£]|[€$£] ?{_NUMBER}|\b20[2-4]\d\b")
_SIZE = r"(?<![\w'’])(?:x{0,3}[sl]|m|small|medium|large)\b"
_QUANTITY = re.compile(rf"{_NUMBER} ?(?:[mk]?g|[mcd]?l|oz|lbs?|[cm]?m|[mgt]b|x|pcs|-?pack)\b|{_SIZE}")
_FIGURE = re.compile(rf"{_NUMBER}(?: ?[ml]\b)?|{_SIZE}")


def stays(old: Clues, new: Clues, *, is_same_price: bool) -> bool:
    """For one place on one page: true unless it is plainly another product now, or another variant."""
    if old.is_from_feed != new.is_from_feed and _is_worded_otherwise(old, new, is_same_price=is_same_price):
        return True
    if _contradict(old, new, is_same_price=is_same_price):
        return False
    if share(old.variant_id, new.variant_id):
        return not differ(old.code, new.code) or (_are_named_alike(old, new) and not is_other_variant(old, new))
    shows_one_variant = not (old.has_siblings or new.has_siblings)
    if share(old.barcode, new.barcode) and not (shows_one_variant and is_other_variant(old, new)):
        return True
    if share(old.code, new.code) and not shows_one_variant:
        return True
    has_other_choice = differ(old.choices, new.choices) and (not is_same_price or differ(old.code, new.code))
    if is_other_variant(old, new) or has_other_choice:
        return False
    has_same_variant = share(old.variant, new.variant) or share(old.choices, new.choices)
    if share(old.code, new.code):
        is_resized = _conflict(_QUANTITY, old, new) or differ(old.variant_id, new.variant_id)
        return is_same_price or has_same_variant or not is_resized
    has_gained_options = is_same_price and new.variant and not old.variant
    if _conflict(_FIGURE, old, new) or (
        differ(old.variant_id, new.variant_id) and not (has_same_variant or has_gained_options)
    ):
        return False
    if differ(old.code, new.code):
        is_a_sibling = not (
            (is_same_price and shows_one_variant) or has_same_variant or has_gained_options
        ) and _look_like_siblings(old.code, new.code)
        return _contains(old.words, new.words) and not is_a_sibling
    return is_same_price or not (old.words and new.words) or _share_a_word(old, new)


def _is_worded_otherwise(one: Clues, other: Clues, *, is_same_price: bool) -> bool:
    """A feed and a page may give one offer other brands, sellers and options, and even other codes."""
    if share(one.variant_id, other.variant_id):
        return True
    if not (one.has_siblings or other.has_siblings):
        return is_same_price or share(one.code, other.code) or _are_named_alike(one, other)
    has_same_words = share(one.code, other.code) or share(one.variant, other.variant)
    return has_same_words and not differ(one.variant_id, other.variant_id) and not is_other_variant(one, other)


def follows_redirect(old: Clues, new: Clues, *, is_same_price: bool) -> bool:
    """Shops also redirect what is gone to its successor."""
    if not stays(old, new, is_same_price=is_same_price):
        return False
    if _share_a_code(old, new) or share(old.variant_id, new.variant_id):
        return True
    if differ(old.code, new.code):
        return old.words == new.words
    if old.address.neutral_key == new.address.neutral_key:
        return True
    is_reworded = is_same_price or _contains(old.words, new.words)
    return is_reworded and _are_named_alike(old, new) and _MODELS.isdisjoint(old.words ^ new.words)


def repeats(one: Clues, other: Clues) -> bool:
    """For two pages that may be live together. Their prices must agree too."""
    if _contradict(one, other) or differ(one.code, other.code) or differ(one.variant_id, other.variant_id):
        return False
    if _are_translations(one, other):
        if one.address.neutral_key == other.address.neutral_key or share(one.translations, other.translations):
            return True
        if _share_a_code(one, other, MIN_CODE):
            return not _conflict(_FIGURE, one, other)
    if is_other_variant(one, other) or differ(one.choices, other.choices):
        return False
    if are_linked(one, other):
        return one.words == other.words or _share_a_code(one, other, MIN_CODE) or _are_translations(one, other)
    if one.words == other.words:
        return _share_a_code(one, other) or (bool(one.words) and _have_related_urls(one, other))
    return share(one.barcode, other.barcode) and _contains(one.words, other.words)


def is_form_of(form: Clues, product: Clues, *, is_same_price: bool) -> bool:
    """A form shows only a part of its product, under a heading of its own, and not always its price."""
    if not form.address.is_form or product.address.is_form or _contradict(form, product):
        return False
    is_named = bool(product.words) and product.words <= form.words
    if _is_below(form, product):
        return is_named or not differ(form.code, product.code)
    if _share_a_code(form, product, MIN_CODE):
        return is_named or is_same_price
    if (
        form.address.segments[:1] == product.address.segments[:1]
        and len(form.address.segments) > len(product.address.segments) > 1
    ):
        return False  # it lies below another product
    is_named_so = is_named and not _conflict(_FIGURE, form, product) and len(form.words - product.words) <= 5
    return is_named_so and is_same_price and not differ(form.code, product.code)


def has_moved(old: Clues, new: Clues, *, is_same_price: bool) -> bool:
    """For a product that has left one page, and one that is new on another."""
    if not is_same_price and old.address.locale != new.address.locale:
        return False  # it may be another region's price
    if repeats(old, new):
        return True
    if _contradict(old, new) or is_other_variant(old, new):
        return False
    if share(old.barcode, new.barcode):
        return True
    if are_linked(old, new) or _share_a_code(old, new, MIN_CODE):
        return not differ(old.code, new.code) and _are_named_alike(old, new)
    return False


def is_respelt(one: Clues, other: Clues) -> bool:
    """The two URLs differ only in how a visitor came there."""
    ours, theirs = one.address, other.address
    if (ours.host, ours.locale, ours.segments) != (theirs.host, theirs.locale, theirs.segments):
        return False
    return ours.telling_parameters == theirs.telling_parameters and repeats(one, other)


def may_get_its_own_price(copy: Clues, own: Clues) -> bool:
    """It is for another variant, or for another region with the same language, and only happens to cost the same."""
    if not copy.has_siblings and copy.address.variant_parameters - own.address.variant_parameters:
        return True
    language, locales = own.language[:2], {copy.address.locale, own.address.locale}
    is_regional = len(locales) > 1 and bool(locales - {"", language}) and not copy.canonical
    return is_regional and bool(language) and copy.language[:2] == language


def has_same_name(one: Clues, other: Clues) -> bool:
    is_apart = _contradict(one, other) or differ(one.code, other.code) or is_other_variant(one, other)
    return bool(one.words) and one.words == other.words and not is_apart


def _contradict(one: Clues, other: Clues, *, is_same_price: bool = False) -> bool:
    if differ(one.barcode, other.barcode) and not _is_corrected(one, other):
        return True
    if not _are_alike(one.brand, other.brand) and not share(one.barcode, other.barcode):
        return True
    if not _are_one_seller(one.seller, other.seller) and not (one.is_sold_by_shop and other.is_sold_by_shop):
        return True
    if is_same_price and not (one.condition and other.condition):
        return False
    return (one.condition or "new") != (other.condition or "new")


def _is_corrected(old: Clues, new: Clues) -> bool:
    """A mistyped GTIN was put right on its page."""
    return old.url == new.url and old.words == new.words and not _is_valid(old.barcode) and _is_valid(new.barcode)


def _is_valid(barcode: str) -> bool:
    return barcode.isdecimal() and check_digit(barcode[:-1]) == barcode[-1]


def is_other_variant(one: Clues, other: Clues) -> bool:
    """A shop may add an option to all variants, or spell one out, as `S` to `Small`."""
    fewer, more = sorted((one.variant, other.variant), key=len)
    return not all(any(_spell_the_same(value, theirs) for theirs in more) for value in fewer)


def _spell_the_same(one: str, other: str) -> bool:
    short, long = sorted((one.replace(" ", ""), other.replace(" ", "")), key=len)
    return short == long or (len(short) == 1 and short.isalpha() and long.startswith(short))


def _are_translations(one: Clues, other: Clues) -> bool:
    return one.address.locale != other.address.locale or differ(one.language, other.language)


def are_linked(one: Clues, other: Clues) -> bool:
    return (one.canonical or one.address.key) == (other.canonical or other.address.key) or (
        one.canonical == other.address.key or other.canonical == one.address.key
    )


def _have_related_urls(one: Clues, other: Clues) -> bool:
    """One is the other under a category, with a step added, or with a parameter added."""
    short, long = sorted((one.address, other.address), key=lambda address: len(address.segments))
    ours, theirs = short.telling_parameters, long.telling_parameters
    if short.segments == long.segments:
        names_no_product = not short.segments or "." in short.segments[-1]
        is_added = {name_of(part) for part in ours - theirs}.isdisjoint(name_of(part) for part in theirs - ours)
        return is_added and (not names_no_product or ours == theirs or bool(ours & theirs))
    steps = iter(long.segments)
    return bool(short.segments) and ours <= theirs and all(segment in steps for segment in short.segments)


def _is_below(form: Clues, product: Clues) -> bool:
    ours, theirs = form.address, product.address
    is_inside = bool(theirs.segments) and ours.segments[: len(theirs.segments)] == theirs.segments
    return is_inside and theirs.telling_parameters <= ours.telling_parameters


def _are_named_alike(one: Clues, other: Clues) -> bool:
    is_close = _contains(one.words, other.words) or likeness(one.name or "", other.name or "") > ALIKE_NAMES
    return is_close and not _conflict(_FIGURE, one, other)


def _conflict(measure: re.Pattern[str], one: Clues, other: Clues) -> bool:
    """Each name has a size or a number that the other lacks."""
    if one.name == other.name:
        return False
    ours, theirs = (
        {found.replace(" ", "").replace(",", ".") for found in measure.findall(_PROMOTION.sub("", name.casefold()))}
        for name in (one.name or "", other.name or "")
    )
    return bool(ours - theirs and theirs - ours)


def _look_like_siblings(one: str, other: str) -> bool:
    """As the codes of two variants are."""
    stem = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
    return 2 * stem >= min(len(one), len(other)) > stem


def _are_alike(one: str | None, other: str | None) -> bool:
    """For brands. An unknown one may be any."""
    if one == other or not one or not other:
        return True
    return _letters(one) == _letters(other) or _contains(words_of(one), words_of(other))


def _are_one_seller(one: str | None, other: str | None) -> bool:
    """`Amazon` is `Amazon.de`, and not `Amazon Warehouse`."""
    if not one or not other:
        return True
    adds_little = all(len(word) < 4 or word in _COMPANY_WORDS for word in words_of(one) ^ words_of(other))
    return _letters(one) == _letters(other) or (_are_alike(one, other) and adds_little)


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name.casefold())


def _share_a_word(one: Clues, other: Clues) -> bool:
    """Or a part of one, as `T-Shirt` and `Tshirt` do."""
    pairs = ((ours, theirs) for ours in one.words for theirs in other.words if min(len(ours), len(theirs)) > 4)
    return bool(one.words & other.words) or any(ours in theirs or theirs in ours for ours, theirs in pairs)


def _contains(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return ours <= theirs or theirs <= ours


def _share_a_code(one: Clues, other: Clues, shortest: int = 1) -> bool:
    return share(one.barcode, other.barcode) or (one.code == other.code and len(one.code) >= shortest)


def share(ours: object, theirs: object) -> bool:
    return bool(ours) and ours == theirs


def differ(ours: object, theirs: object) -> bool:
    """Only where both are known."""
    return bool(ours and theirs) and ours != theirs
