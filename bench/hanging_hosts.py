"""Crawls 450 healthy hosts alone, and then beside 50 that hang, and compares the pace of the healthy ones."""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from evercrawl_core.runtime.process_limits import raise_process_limits
from support.command import Command
from support.shop import Reply, Shop, page

HEALTHY, HANGING = 450, 50
WARM_UP_SECONDS, SECONDS = 15, 30


def pages_a_second(hanging: int) -> float:
    index = {"/": page(*(f"/{number}" for number in range(100)))}
    healthy = [Shop(index, otherwise=lambda _: page()) for _ in range(HEALTHY)]
    hung = [Shop(index, otherwise=lambda _: Reply(delay=600)) for _ in range(hanging)]
    with tempfile.TemporaryDirectory() as folder:
        crawl = Command(Path(folder)).start(
            "crawl", *(shop.url for shop in hung + healthy), "--rate", 1, "--no-sitemaps"
        )
        start = time.time() + WARM_UP_SECONDS
        time.sleep(WARM_UP_SECONDS + SECONDS)
        crawl.kill()
        crawl.communicate()
    for shop in healthy + hung:
        shop.close()
    return sum(start <= hit.time < start + SECONDS for shop in healthy for hit in shop.hits) / SECONDS


if __name__ == "__main__":
    raise_process_limits()
    alone, beside = pages_a_second(0), pages_a_second(HANGING)
    print(f"{alone:.0f} pages a second alone, and {beside:.0f} beside {HANGING} hosts that hang: {beside / alone:.2f}")
