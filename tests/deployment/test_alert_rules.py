"""`promtool test rules` shows each alert firing, and staying quiet. A case has a sample for each minute."""

import json
import subprocess

import pytest

from support.manifests import ROOT, rendered
from support.prometheus import rules
from support.tools import fetch_prometheus

pytestmark = [pytest.mark.slow, pytest.mark.untimed]
ALERTS = [rule["alert"] for group in rules()["groups"] for rule in group["rules"] if "alert" in rule]
WRITER = '{service="writer", topic="pages"}'
NOTIFIER = '{service="notifier", topic="price-changes"}'
WELL = {
    "lag_measured_at_seconds{}": "0+60x60",
    f"lag_records{WRITER}": "20x60",
    f"lag_age_seconds{WRITER}": "1x60",
    f"lag_retention_seconds{WRITER}": "86400x60",
    f"done_records{WRITER}": "0+600x60",
    'group_replicas{service="writer"}': "2x60",
    'group_replicas{service="renderer"}': "0x60",
    'lag_records{service="renderer", topic="render-requests"}': "0x60",
    'dead_letters_total{topic="pages"}': "3x60",
    "sites{}": "40x60",
    "blocked_sites{}": "4x60",
    "working_seeds{}": "3x60",
    'site_late_seconds{site="a"}': "60x60",
    'site_yield_ratio{site="a"}': "0.8x60",
    'site_price_shift_ratio{site="a"}': "1.2x60",
    'site_bloom_ratio{site="a"}': "1.5x60",
    'redis_up{server="redis"}': "1x60",
    "under_replicated_partitions{}": "0x60",
    "cassandra_nodes_down{}": "0x60",
    'failing_destinations{pod="a"}': "0x60",
    "archive_age_seconds{}": "21600+60x60",
    'fetches_total{outcome="fetched"}': "0+10000x60",
    "refetches_total{}": "0+1x60",
    **{
        f'fetch_lateness_seconds_{part}{{app="fetcher", pod="{pod}"}}': values
        for pod in "ab"
        for part, values in (("count", "0+100x60"), ("sum", "0+1x60"))
    },
    **{f'dependency_seconds_sum{{app="fetcher", dependency="shops", pod="{pod}"}}': "0+50x60" for pod in "ab"},
}
SLOW_SHOPS = {name: "0+500x60" for name in WELL if name.startswith("dependency_seconds_sum")}
GROWING = {f"lag_records{WRITER}": "0+500x60", f"lag_age_seconds{WRITER}": "0+30x60"}
STUCK = {f"lag_records{WRITER}": "900x60", f"lag_age_seconds{WRITER}": "0+60x60", f"done_records{WRITER}": "7x60"}
# What differs from WELL, and all alerts that fire after an hour of it.
CASES = {
    "all is well": ({}, []),
    "a midnight burst drains": ({f"lag_records{WRITER}": "90000-1000x60", f"lag_age_seconds{WRITER}": "0+50x60"}, []),
    "an idle topic": (
        {f"lag_records{WRITER}": "0x60", f"lag_age_seconds{WRITER}": "0x60", f"done_records{WRITER}": "7x60"},
        [],
    ),
    "a constant lag of 1 with no age": (
        {f"lag_records{WRITER}": "1x60", f"lag_age_seconds{WRITER}": "0x60", f"done_records{WRITER}": "7x60"},
        [],
    ),
    "the first record after an idle hour": (
        {f"lag_records{WRITER}": "0x57 5 5 5", f"done_records{WRITER}": "7x60"},
        [],
    ),
    "a short restart": ({'group_replicas{service="writer"}': "2x58 0 0", "cassandra_nodes_down{}": "0x55 1x4"}, []),
    "all shops are slow": (SLOW_SHOPS, []),
    "five blocked of a thousand": ({"sites{}": "1000x60", "blocked_sites{}": "5x60"}, []),
    "no seed has work": (
        {"working_seeds{}": "0x60", 'fetches_total{outcome="fetched"}': "9x60", "refetches_total{}": "0x60"},
        [],
    ),
    "a receiver was down for half an hour": ({'failing_destinations{pod="a"}': "0x30 1x29"}, []),
    "a new notifier goes through a month of changes": (
        {
            f"lag_records{NOTIFIER}": "9000-10x60",
            f"lag_age_seconds{NOTIFIER}": "2500000x60",
            f"lag_retention_seconds{NOTIFIER}": "2592000x60",
        },
        [],
    ),
    "the matcher has died": ({'group_replicas{service="matcher"}': "1x30 0x29"}, ["NoConsumers"]),
    "the notifier hangs": (
        {name.replace(WRITER, NOTIFIER): values for name, values in STUCK.items()}
        | {'group_replicas{service="notifier"}': "1x60"},
        ["ConsumerLagGrowing", "StageStalled"],
    ),
    "a receiver stays down while another notifier takes over": (
        {'failing_destinations{pod="a"}': "1x30 stale", 'failing_destinations{pod="b"}': "0x32 1x27"},
        ["DestinationFailing"],
    ),
    "too few replicas": (GROWING, ["ConsumerLagGrowing"]),
    "its database is down": (STUCK, ["ConsumerLagGrowing", "StageStalled"]),
    "scaled to zero": (STUCK | {'group_replicas{service="writer"}': "0x60"}, ["ConsumerLagGrowing", "NoConsumers"]),
    "a seed needs a renderer": ({'lag_records{service="renderer", topic="render-requests"}': "1x60"}, ["NoConsumers"]),
    "the monitor is gone": ({"lag_measured_at_seconds{}": "0+60x30"}, ["MonitoringBlind"]),
    "the monitor hangs": ({"lag_measured_at_seconds{}": "0x60"}, ["MonitoringBlind"]),
    "Faust hangs": ({'lag_age_seconds{service="monitor", topic="status"}': "0+60x60"}, ["MonitoringBlind"]),
    "a late run": ({'site_late_seconds{site="a"}': "0+60x60"}, ["RunLate"]),
    "a slow drain of old records": (
        {f"lag_records{WRITER}": "9000-10x60", f"lag_age_seconds{WRITER}": "50000x60"},
        ["UnreadDataNearRetention"],
    ),
    "a dead letter": ({'dead_letters_total{topic="pages"}': "0x50 1x9"}, ["DeadLetters"]),
    "a platform blocks us": ({"blocked_sites{}": "25x60"}, ["ManyShopsBlocked"]),
    "a tenth of the products": ({'site_yield_ratio{site="a"}': "0.1x60"}, ["ShopYieldDown"]),
    "cents for euros": ({'site_price_shift_ratio{site="a"}': "100x60"}, ["ShopPricesShifted"]),
    "no Redis": ({'redis_up{server="redis"}': "0x60"}, ["RedisUnreachable"]),
    "a broker is gone": ({"under_replicated_partitions{}": "200x60"}, ["PartitionsUnderReplicated"]),
    "a node is gone": ({"cassandra_nodes_down{}": "1x60"}, ["CassandraNodeDown"]),
    "one slow fetcher": (dict(list(SLOW_SHOPS.items())[:1]), ["FetcherSlow"]),
    "the archive fails": ({"archive_age_seconds{}": "90000+60x60"}, ["ArchiveBehind"]),
    "a trap": ({'site_bloom_ratio{site="a"}': "0+1x60"}, ["BloomFilterGrowingFast"]),
    "no requests": ({'fetches_total{outcome="fetched"}': "9x60", "refetches_total{}": "0x60"}, ["NothingRequested"]),
    "0.03% twice": ({"refetches_total{}": "0+3x60"}, ["PagesFetchedTwice"]),
}


def check_with_promtool(tests, folder):
    (folder / "rules.yaml").write_text(json.dumps(rules()))
    (folder / "tests.yaml").write_text(json.dumps({"rule_files": ["rules.yaml"], "tests": tests}))
    command = [fetch_prometheus() / "promtool", "test", "rules", "tests.yaml"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_kedas_query_is_empty_only_when_no_fetcher_is_scraped(tmp_path):
    """KEDA takes an empty answer for an error, so idle fetchers must give a number."""
    (trigger,) = rendered("full", "ScaledObject")["fetcher"]["spec"]["triggers"]
    name = 'evercrawl_fetch_lateness_seconds_{}{{namespace="evercrawl", app="fetcher"}}'
    idle = [{"series": name.format(part), "values": "0x5"} for part in ("sum", "count")]
    question = {"expr": trigger["metadata"]["query"], "eval_time": "5m"}
    tests = [
        {"interval": "1m", "input_series": series, "promql_expr_test": [question | {"exp_samples": samples}]}
        for series, samples in ((idle, [{"labels": "{}", "value": 0}]), ([], []))
    ]
    check_with_promtool(tests, tmp_path)


def test_each_alert_fires_and_stays_quiet(tmp_path):
    tests = [
        {
            "name": name,
            "interval": "1m",
            "input_series": [
                {"series": f"evercrawl_{key}", "values": values} for key, values in (WELL | changes).items()
            ],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "60m",
                    "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in firing],
                }
            ],
        }
        for name, (changes, firing) in CASES.items()
    ]
    check_with_promtool(tests, tmp_path)
    assert {alert for _, firing in CASES.values() for alert in firing} == set(ALERTS)


@pytest.mark.parametrize("alert", ALERTS)
def test_its_runbook_entry_says_whether_scaling_helps(alert):
    entry = (ROOT / "docs/operator-alerts.md").read_text().partition(f"### {alert}\n")[2].partition("\n#")[0]
    assert "Scaling helps" in entry or "Scaling does not help" in entry
