"""Runs evercrawl and its peers on the same loopback shops, checks their products, and prints the ratios.

Usage: python bench/speed [MEASURE...]
"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:1] = [str(ROOT / "bench"), str(ROOT / "tests")]

from evercrawl_core.runtime.logs import silence_drivers  # noqa: E402
from evercrawl_core.runtime.process_limits import raise_process_limits  # noqa: E402
from speed import cluster, one_machine  # noqa: E402

MEASURES = {
    "crawl": one_machine.against_scrapy,
    "cluster": cluster.against_scrapy_redis,
    "fetchers": cluster.three_fetchers,
    "growth": one_machine.growth,
    "backlog": one_machine.a_million_waiting,
    "hosts": cluster.many_hosts,
    "help": one_machine.help_time,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= MEASURES.keys():
        sys.exit(f"{__doc__}The measures: {', '.join(MEASURES)}")
    silence_drivers()
    raise_process_limits()
    for name in sys.argv[1:] or MEASURES:
        for line in MEASURES[name]():
            print(line, flush=True)
