"""What a page must contain for a reader to be worth running. One pass finds them all, far faster than any query."""

from enum import Enum

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.needles import Needles


class Mark(Enum):
    ITEM_TYPE = rb"(?i)itemtype|typeof\s*="
    RADIO_GROUP = rb"radiogroup"
    NEXT_LINK = rb"""rel=["']next"""
    LINK_METHOD = rb"(?i)data-method"
    MAGENTO = rb"optionPrices"
    PRESTASHOP = rb"var prestashop"
    SHOPIFY = rb'"variants"'
    VTEX = rb"skuJson|__STATE__"

    def is_in(self, html: HtmlPage) -> bool:
        return self.value in html.found(_NEEDLES)


_NEEDLES = Needles(*(mark.value for mark in Mark), once=True)
