"""What a replica tells on its port."""

from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from evercrawl.local_cluster.services import port_of


def get(replica, path):
    with urlopen(f"http://127.0.0.1:{port_of(replica)}{path}", timeout=10) as response:
        return response.read().decode()


def metric(replica, name, **labels):
    samples = (one for family in text_string_to_metric_families(get(replica, "/metrics")) for one in family.samples)
    return sum(one.value for one in samples if one.name == name and one.labels.items() >= labels.items())
