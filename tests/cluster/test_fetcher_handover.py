"""A fetcher that stops cleanly leaves its waiting requests to the next one."""

import signal
import time

from evercrawl.local_cluster.process import stop_all
from support.command import eventually, prices
from support.shop import Reply, page, product_page


def test_the_next_fetcher_goes_on_with_no_help_from_a_scheduler(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1)
    shop = new_shop({f"/{number}": product_page(f"S{number}", "5.00") for number in range(5)}, delay=0.5)
    shop.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 2"
    cluster.send_seeds({"watch": [f"{shop.url}{number}" for number in range(5)], "rate": 1})
    eventually(lambda: shop.paths)

    stop_all(cluster.replicas("fetcher") + cluster.replicas("scheduler"), 15)
    assert len(shop.paths) < 5
    cluster.services.start("fetcher")
    eventually(lambda: len(set(shop.paths)) == 5, 40)

    assert shop.fetched_twice == []
    cluster.services.start("scheduler")
    eventually(lambda: [run["state"] for run in cluster.peek_runs(shop)] == ["complete"])
    assert len(prices(cluster.export(shop))) == 5


def test_a_retry_after_that_comes_while_a_fetcher_stops_binds_the_next(own_cluster, new_shop):
    cluster, refused_at = own_cluster.start_all(partitions=1), []
    (old,) = cluster.replicas("fetcher")

    def answer(_hit):
        if refused_at:
            return page()
        old.send(signal.SIGTERM)
        time.sleep(1)
        refused_at.append(time.time())
        return Reply(status=429, headers={"Retry-After": "12"})

    shop = new_shop({"/robots.txt": "User-agent: *\nCrawl-delay: 2"}, otherwise=answer)
    cluster.send_seeds({"watch": [f"{shop.url}{number}" for number in range(3)], "rate": 1})
    eventually(lambda: refused_at)
    assert old.wait(15) == 0
    cluster.services.start("fetcher")

    later = eventually(lambda: [hit.time for hit in shop.hits if hit.time > refused_at[0]])
    assert min(later) - refused_at[0] >= 12
