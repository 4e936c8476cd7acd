"""The production manifests' commands, variables and probes, against servers that want TLS and passwords."""

import signal
from contextlib import ExitStack
from functools import partial

import httpx
import pytest
import redis
import trustme

from evercrawl.local_cluster.process import Process, stop_all
from evercrawl.local_cluster.services import EVERCRAWL
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.seeds.encryption import new_key
from support.authorities import AS_IN_PYTHON_3_13
from support.command import Command, eventually, json_lines, prices
from support.manifests import passes, pod_of, rendered, services_of, variables_of, volumes_of, with_paths_outside
from support.modes import ALLOWED
from support.secured_servers import PASSWORD, SecuredServers


@pytest.fixture
def secured(own_stack, programs, tmp_path):
    with SecuredServers(programs, tmp_path) as servers:
        yield servers


def renew_kafkas_authority(servers, replicas, folder):
    """The pods' files change first, and the broker's certificate after. Neither authority vouches for the other."""

    def count(event):
        return [replica.log.read_text().count(event) for replica in replicas]

    servers.renew_kafka_authority()
    for file in folder.glob("*/kafka-authority/ca.crt"):
        file.write_text(servers.kafka_authority)
    eventually(lambda: all(count("keeping the old authorities")))
    assert not any(count('"stopping"'))
    stop_all(servers.kafka, 0)
    servers.kafka[0].start()
    eventually(lambda: set(count('"event": "starting"')) == {2}, 180)


def test_a_crawl_completes_and_a_wrong_password_gives_one_plain_message(secured, new_shop, chromium, tmp_path):
    def variables(workload):
        """Only the addresses differ from the manifest's."""
        volumes = volumes_of(workload, secrets, tmp_path / "pods")
        given = with_paths_outside(variables_of("full", workload, secrets), volumes)
        assert given.keys() >= secured.variables.keys()
        return given | secured.variables | {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED, "EVERCRAWL_CHROMIUM": chromium}

    job = rendered("full", "Job")["init"]
    secrets = secured.secrets() | {
        "evercrawl-key": {"secrets.key": new_key()},
        "evercrawl-fetcher-secrets": {"secrets.yaml": "login: {sites: [127.0.0.78], cookies: {named: b}}"},
    }
    user = Command(tmp_path, variables(job))
    secured.await_first_login()
    arguments = [word for word in pod_of(job)["containers"][0]["args"] if not word.startswith("--key-secret")]
    user(*arguments, "--replication=1", "--partitions=2")
    with ExitStack() as running:
        pods = []
        for number, service in enumerate(ServiceName, 1):
            workload, address = services_of("full")[service], f"127.0.200.{number}"
            (container,) = pod_of(workload)["containers"]
            command = [*EVERCRAWL, *container["args"], f"--host={address}"]
            process = Process(service, command, tmp_path, variables(workload) | AS_IN_PYTHON_3_13)
            pods.append((process, container, address))
        running.callback(stop_all, [process for process, _, _ in pods], 15)
        for process, container, address in pods:
            for probe in ("startupProbe", "readinessProbe"):
                process.await_ready(partial(passes, probe, container, address))

        renew_kafkas_authority(secured, [process for process, _, _ in pods], tmp_path / "pods")

        shop, in_a_browser = new_shop(address="127.0.0.78").stock(150), new_shop().stock(1)
        user("config", "set", "concurrency:writer", 8)
        user("seeds", "add", shop.url, "--rate", 200, "--secret=login", "--cookie=own=a")
        user("seeds", "add", in_a_browser.url, "--rate", 200, "--render")
        eventually(lambda: [run["state"] for run in user.runs()] == ["complete"] * 2, 120, pause=1)
        assert prices(user.export()) == shop.prices | in_a_browser.prices
        assert set(shop.hits[-1].headers["cookie"].split("; ")) == {"own=a", "named=b"}
        metrics = f"http://127.0.200.{list(ServiceName).index(ServiceName.MONITOR) + 1}:8080/metrics"
        eventually(lambda: "evercrawl_sites 2.0" in httpx.get(metrics, trust_env=False).text, pause=1)
        bloom = redis.Redis.from_url(secured.variables["EVERCRAWL_REDIS"], password=PASSWORD, ssl_cert_reqs="none")
        assert len(bloom.keys("evercrawl:bloom:*")) == 2
        assert "failed" not in user("doctor").stdout

        for server in (*secured.cassandra, *secured.redis):
            server.send(signal.SIGSTOP)
        try:
            for reading in ("cassandra_nodes_down 1.0", 'redis_up{server="redis"} 0.0'):
                eventually(lambda: reading in httpx.get(metrics, trust_env=False).text, pause=1)  # noqa: B023
            assert all(passes(probe, *pod[1:]) for pod in pods for probe in ("livenessProbe", "readinessProbe"))
        finally:
            for server in (*secured.cassandra, *secured.redis):
                server.send(signal.SIGCONT)
    assert [process.exit_status for process, _, _ in pods] == [0] * len(pods)
    assert not any("word/@:" in process.log.read_text() for process, _, _ in pods)

    trustme.CA().cert_pem.write_to_path(stranger := str(tmp_path / "stranger.crt"))
    for command, variable, value, words in (
        (["run", "fetcher"], "KAFKA_PASSWORD", "wrong", "refused the login"),
        (["export"], "CASSANDRA_PASSWORD", "wrong", "refused the login"),
        (["config", "list"], "CONFIG_REDIS_PASSWORD", "wrong", "refused the login"),
        (["seeds", "add", "a.example"], "KAFKA_CA", stranger, "not trusted"),
        (["runs"], "CASSANDRA_CA", stranger, "not trusted"),
    ):
        (line,) = user(*command, status=1, **{f"EVERCRAWL_{variable}": value}).stderr.splitlines()
        assert words in line and f"EVERCRAWL_{variable}" in line
    checks = json_lines(user("doctor", "--json", status=1, EVERCRAWL_REDIS_PASSWORD="wrong").stdout)
    assert [one["name"] for one in checks if "refused the login" in one["detail"]] == ["redis"]
