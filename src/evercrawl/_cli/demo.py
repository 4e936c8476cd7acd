import tempfile
from pathlib import Path


def demo() -> None:
    """Crawl a bundled shop on loopback, and show its prices."""
    from evercrawl._cli.crawling import crawl_and_report
    from evercrawl._demo_shop import demo_shop
    from evercrawl_core.records import Seed

    with demo_shop() as url, tempfile.TemporaryDirectory() as folder:
        crawl_and_report([Seed(url, rate=20)], Path(folder, "demo.db"), None)
