"""A real Prometheus that scrapes replicas, with the alerts' minutes as seconds."""

import json
import re
from contextlib import contextmanager

import httpx
import yaml

from evercrawl.local_cluster.process import Process, free_ports, stop_all
from evercrawl.local_cluster.services import port_of
from support.command import eventually
from support.manifests import ROOT
from support.tools import fetch_prometheus

MONITORING = ROOT / "k8s/components/monitoring"


def rules():
    return yaml.safe_load((MONITORING / "alerts.yaml").read_text())["spec"]


class Prometheus:
    def __init__(self, port, folder):
        self._folder = folder
        self._client = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=30)

    def scrape(self, replicas):
        """With the labels that the PodMonitor gives."""
        targets = [
            {
                "targets": [f"127.0.0.1:{port_of(one)}"],
                "labels": {"namespace": "evercrawl", "pod": one.name, "app": one.name.rpartition("-")[0]},
            }
            for one in replicas
        ]
        (self._folder / "targets.json").write_text(json.dumps(targets))
        eventually(lambda: self.query("sum(up)") == [({}, len(replicas))], pause=1)

    def query(self, expression):
        answer = self._client.get("/query", params={"query": expression}).json()
        return [(row["metric"], float(row["value"][1])) for row in answer["data"]["result"]]

    def firing(self, alert):
        return [labels for labels, _ in self.query(f'ALERTS{{alertname="{alert}", alertstate="firing"}}')]


@contextmanager
def prometheus_for(replicas, folder):
    quick = re.sub(r"(\d+)m\b", r"\1s", yaml.safe_dump(rules(), width=1000)).replace(" * 60", "")
    (folder / "rules.yaml").write_text(quick)
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [{"job_name": "evercrawl", "file_sd_configs": [{"files": ["targets.json"]}]}],
    }
    (folder / "prometheus.yaml").write_text(json.dumps(config))
    (port,) = free_ports(1, 22000)
    options = ("--config.file=prometheus.yaml", "--storage.tsdb.path=tsdb", f"--web.listen-address=127.0.0.1:{port}")
    process = Process("prometheus", [fetch_prometheus() / "prometheus", *options], folder)
    try:
        process.await_ready(lambda: "Server is ready" in process.log.read_text())
        (prometheus := Prometheus(port, folder)).scrape(replicas)
        yield prometheus
    finally:
        stop_all([process], 5)
