"""What a page must contain for a reader to be worth running. Its outline finds them, far faster than a query."""

from enum import Enum


class Mark(Enum):
    ITEM_TYPE = rb"(?i)itemtype|typeof\s*="
    RADIO_GROUP = rb"radiogroup"
    NEXT_LINK = rb"""rel=["']next"""
    LINK_METHOD = rb"(?i)data-method"
    MAGENTO = rb"optionPrices"
    PRESTASHOP = rb"var prestashop"
    SHOPIFY = rb'"variants"'
    VTEX = rb"skuJson|__STATE__"
