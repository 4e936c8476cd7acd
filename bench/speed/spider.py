"""The peer: Scrapy with extruct, and with REDIS_URL set, scrapy-redis. Usage: python spider.py OUTPUT URL...

It is given what a careful user would give it: one parse of each page, no RDFa, no cookies, no logging, and uvloop.
"""

import os
import sys

import extruct
import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from w3lib.url import url_query_cleaner

SETTINGS = {
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "DOWNLOAD_DELAY": 0,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
}
DISTRIBUTED = {
    "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
    "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
}


class ShopSpider(scrapy.Spider):
    name = "shop"

    def __init__(self, urls: list[str]) -> None:
        self.start_urls = urls
        self.links = LinkExtractor(
            allow_domains=[url.split("/")[2] for url in urls], deny="/cart", process_value=without_tracking
        )

    def parse(self, response):
        found = extruct.extract(response.selector.root, syntaxes=["json-ld", "microdata", "opengraph"])
        for item in found["json-ld"]:
            if item.get("@type") == "Product":
                yield {"url": response.url, "name": item["name"], "sku": item["sku"], "price": item["offers"]["price"]}
        for link in self.links.extract_links(response):
            yield scrapy.Request(link.url)


def without_tracking(url: str) -> str:
    return url_query_cleaner(url, ["utm_content"], remove=True)


if __name__ == "__main__":
    output, *urls = sys.argv[1:]
    redis = DISTRIBUTED | {"REDIS_URL": os.environ["REDIS_URL"]} if "REDIS_URL" in os.environ else {}
    process = AsyncCrawlerProcess(SETTINGS | redis | {"FEEDS": {output: {"format": "jsonlines"}}})
    process.crawl(ShopSpider, urls)
    process.start()
