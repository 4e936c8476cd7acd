"""An extractor of your own: prints the star rating of each page that a cluster fetches.

With the cluster's variables set: python examples/own_extractor.py
"""

import json

from parsel import Selector

import evercrawl

for page in evercrawl.read_pages(group="ratings"):
    if rating := Selector(page.html).css("[itemprop=ratingValue]::attr(content)").get():
        print(json.dumps({"url": page.url, "run_id": page.run_id, "rating": rating}), flush=True)
