"""Which way a feature may count, where that is beyond doubt. With so few real pages, a free fit gets some backwards."""

import re

_REDUCED = "(stated_discount|difference_shown|now_low|one_line|two_styles)"
_TAXED = "(tax_rate|round_tax_rate|tax_high)"
# Patterns of features' names, by decision.
_FOR = {
    "price": f"""near_button boxed_with_button first only_value repeated class_(current|large|price|with_tax|selected)
        within_buy_box says_.* alone_on_its_line declared(_and_payable|_for_a_variant|_in_cents)? in_scripts in_title
        within_declared_range sum_of_parts (next|near)_below_(struck|former|regular|top_of_range)
        low_of_{_REDUCED} high_of_{_TAXED}
        (next|near)_above_(conditional|without_tax|saving|shipping|each) none_(on_request|gone)""",
    "sku": """declared.* label_sku class_code in_url in_a_field in_the_text url_parameter url_.*_step
        stem_of_declared""",
    "stock": """.*_(plain_statement|opens|labelled|on_a_button|class_stock) gone_no_(button|price) here_usable_button
        gone_stated_gone here_(declared|stated)_here""",
    "kind": """button(_and_price)? near_button declared(_firm_price|_code|_stock)? typed_as_product address_product
        stated_gone on_request labelled_code code_in_url price(_chance|_class|_withheld)?""",
}
_AGAINST = {
    "price": f"""(above|below)_heading far_branch past_.* later.* one_of_many_alike within_(chrome|hidden)
        option_(extra|passed_over)
        class_(old|small|choice) in_(link|prose|heading) no_sign per_something unknown_words_.* number_.* told_by_.*
        .*(above|below)_declared declared_as_regular (other|second)_currency condition_.* none_declared
        is_(?!plain|each|from|regular|without_tax).* (next|near)_above_(struck|former) high_of_{_REDUCED}
        low_of_{_TAXED} net_beside_gross regular_on_request""",
    "sku": """distance hidden within_chrome later_of_its_label a_(measure|date|barcode) an_amount with_words long short
        declared_as_mpn""",
    "stock": """.*_(distance|unknown_words|aside|in_an_option|within_chrome|one_of_several) gone_usable_button
        here_no_button""",
    "kind": """address_(post|tool|service|home|category) editorial collection heading_.* no_heading says_not_found
        sort.* grid .*cards?(_come_first)? slider many_.* buttons_lead_away named_alike peers
        after_a_link looks_like_a_list
        declared_(range|under_another_name|and_not_mentioned|in_an_article) only_instalments price_(distance|from)
        price_in_a_sentence
        price_(among_words|within_chrome|under_a_subheading|beside_a_link_away|labelled_otherwise)""",
}


def bounds_of(decision: str, feature: str) -> tuple[float | None, float | None]:
    def is_among(patterns: str) -> bool:
        return any(re.fullmatch(one, feature.removesuffix("_without_button")) for one in patterns.split())

    return (None, 0) if is_among(_AGAINST[decision]) else (0, None) if is_among(_FOR[decision]) else (None, None)
