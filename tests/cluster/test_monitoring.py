"""A real Prometheus scrapes a real crawl."""

import json
import signal
from contextlib import closing

import pytest

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.service_names import RING
from support.command import eventually, json_lines
from support.manifests import rendered
from support.prometheus import MONITORING, prometheus_for
from support.receivers import HttpReceiver
from support.shop import page, product_page


def await_data(prometheus, query):
    """A scrape may time out."""
    try:
        eventually(lambda: any(value >= 0 for _, value in prometheus.query(query)), 20, pause=1)
    except AssertionError:
        pytest.fail(f"no data for {query}")


def services_in(prometheus, alert):
    return {one["service"] for one in prometheus.firing(alert)}


@pytest.mark.slow
def test_the_dashboard_has_data_and_alerts_fire_and_clear(own_cluster, new_shop, tmp_path):
    cluster = own_cluster
    cluster.services.variables = cluster.variables | {"EVERCRAWL_VERBOSE": "1"}
    cluster.start_all(partitions=2, plus=["monitor"])
    shrinking, shifting, steady = new_shop().stock(200), new_shop().stock(12), new_shop().stock(12)
    with prometheus_for(cluster.replicas(""), tmp_path) as prometheus:
        cluster.crawl(shrinking, shifting, steady)
        eventually(lambda: prometheus.query("sum(evercrawl_sites)") == [({}, 3)])
        eventually(lambda: prometheus.query("max(evercrawl_lag_records)") == [({}, 0)])  # markers are no lag
        eventually(lambda: prometheus.firing("ConsumerLagGrowing") == prometheus.firing("ShopYieldDown") == [])

        cluster.services.start("monitor")  # it must find the first runs in Faust's changelogs
        cluster.replicas("monitor")[0].send(signal.SIGKILL)
        for number in range(20, 200):
            shrinking.routes[f"/p/{number}"] = page("/")
        for number, (sku, price) in enumerate(shifting.prices.items()):
            shifting.routes[f"/p/{number}"] = product_page(sku, price.replace(".", ""))
        steady.set_price(0, "999.00")
        assert [run["state"] for run in cluster.crawl(shrinking, shifting, steady)] == ["complete"] * 3
        eventually(lambda: prometheus.firing("MonitoringBlind"))
        prometheus.scrape(cluster.replicas(""))
        assert [one["site"] for one in eventually(lambda: prometheus.firing("ShopYieldDown"))] == [shrinking.site]
        assert [one["site"] for one in eventually(lambda: prometheus.firing("ShopPricesShifted"))] == [shifting.site]
        eventually(lambda: prometheus.query("min(evercrawl_site_yield_ratio)") == [({}, 0.1)])

        assert prometheus.query("evercrawl_archive_age_seconds") == []
        cluster("archive", tmp_path / "rules.yaml/not-a-folder", status=1)
        eventually(lambda: prometheus.firing("ArchiveBehind"))

        assert prometheus.query('evercrawl_group_replicas{service=~"matcher|notifier"}') == []
        off_the_ring = cluster.services.start("matcher", "notifier")
        prometheus.scrape(cluster.replicas(""))
        with closing(HttpReceiver()) as receiver:
            receiver.status = 500
            cluster("notify", "add", "all", "--to", receiver.url)
            steady.set_price(0, "998.00")
            cluster.crawl(steady)
            eventually(lambda: prometheus.query('ALERTS{alertname="DestinationFailing"}'))
        assert "a destination of the rule all is failing" in cluster("doctor").stdout

        dashboard = json.loads((MONITORING / "dashboard.json").read_text())
        queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
        queries.append(rendered("full", "ScaledObject")["fetcher"]["spec"]["triggers"][0]["metadata"]["query"])
        for query in queries:
            await_data(prometheus, query.replace("$namespace", "evercrawl").replace("$__rate_interval", "10m"))

        stop_all([*cluster.replicas("product-extractor"), *off_the_ring], 15)
        cluster.send_seeds({"url": (late := new_shop().stock(30)).url, "rate": 100})
        eventually(lambda: services_in(prometheus, "ConsumerLagGrowing") == {"product-extractor"})
        eventually(lambda: services_in(prometheus, "NoConsumers") == {"product-extractor", "matcher", "notifier"})
        eventually(lambda: prometheus.query('max(evercrawl_lag_records{service="product-extractor"})') == [({}, 33)])
        assert "The product-extractor has no replicas" in cluster("status").stdout
        cluster.services.start("product-extractor")
        eventually(lambda: services_in(prometheus, "ConsumerLagGrowing") == {"matcher", "notifier"})
        cluster.services.start("matcher", "notifier")
        eventually(lambda: prometheus.query("max(evercrawl:lag_records)") == [({}, 0)])
        eventually(lambda: not prometheus.firing("ConsumerLagGrowing") and not prometheus.firing("NoConsumers"))
        assert cluster.ended_runs(late)[0]["state"] == "complete"

    stop_all(cluster.replicas(""), 15)
    events = [event for one in cluster.services.processes for event in json_lines(one.log.read_text())]
    request_id = next(event["request_id"] for event in events if event.get("url") == late.url + "p/7")
    assert {event["service"] for event in events if event.get("request_id") == request_id} == set(RING)
