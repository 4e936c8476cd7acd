"""A service has one name for its folder, its Deployment and its consumer group."""

from enum import StrEnum


class ServiceName(StrEnum):
    SCHEDULER = "scheduler"
    URL_FILTER = "url-filter"
    FETCHER = "fetcher"
    RAW_EXTRACTOR = "raw-extractor"
    PRODUCT_EXTRACTOR = "product-extractor"
    WRITER = "writer"
    MATCHER = "matcher"
    NOTIFIER = "notifier"
    RENDERER = "renderer"
    MONITOR = "monitor"
    API = "api"


RING = tuple(ServiceName)[:6]  # what every cluster needs
