import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import eventually
from support.shop import page

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_extractor.py"


@pytest.mark.timeout(180)
def test_the_example_reads_pages_beside_the_product_extractor(cluster, new_shop):
    shop = new_shop().stock(1)
    shop.routes["/p/0"] = shop.routes["/p/0"].replace("<body>", '<body><meta itemprop="ratingValue" content="4.5">')
    (run,) = cluster.crawl(shop)

    with subprocess.Popen([sys.executable, EXAMPLE], env=os.environ | cluster.variables, stdout=subprocess.PIPE) as own:
        try:
            found = next(row for row in map(json.loads, own.stdout) if row["run_id"] == run["run_id"])
        finally:
            own.kill()
    assert found == {"url": shop.url + "p/0", "run_id": run["run_id"], "rating": "4.5"}
    assert run["counts"]["product"] == 1


def test_a_bad_selector_on_the_topic_is_listed_with_its_reason(cluster, new_shop):
    cluster.send_seeds({"id": "bad-rule", "url": new_shop({"/": page()}).url, "rules": {"price": "div[["}})
    assert eventually(lambda: cluster.seeds().get("bad-rule"))["reason"].startswith('rules.price: "div[["')
