"""The built images, with the manifests' commands, variables and volumes. `scripts/images` builds them and runs this."""

import base64
import json
import os
import signal
import subprocess
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import pytest

from evercrawl.local_cluster.process import Process, stop_all
from evercrawl.operations.key_secret import ACCOUNT
from evercrawl_core.contracts.service_names import ServiceName
from support.api_server import api_server
from support.command import eventually, json_lines, prices
from support.images import Image, processes_under
from support.manifests import passes, pod_of, rendered, rendered_text, services_of, variables_of, volumes_of
from support.modes import ALLOWED
from support.secured_servers import SecuredServers

REACHING_SHOPS = {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED}


@pytest.fixture(scope="module")
def images():
    with closing(Image("evercrawl")) as plain, closing(Image("evercrawl-chromium")) as chromium:
        yield {"evercrawl": plain, "evercrawl-chromium": chromium}


def output_of(command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def scratch(folder):
    return {path: Path(mkdtemp(dir=folder)) for path in ("/state", "/tmp")}


def scripted_shop(new_shop):
    """Only a browser finds its products."""
    shop = new_shop().stock(2)
    shop.routes["/"] = "<html><body><script>document.write('<a hr' + 'ef=/c' + '/0>All</a>')</script>"
    return shop


@pytest.mark.parametrize("name", ["evercrawl", "evercrawl-chromium"])
def test_the_demo(images, name, tmp_path):
    offers = json_lines(output_of(images[name].command(["demo"], {}, scratch(tmp_path))))
    assert offers and all(offer["price"] for offer in offers)


def test_a_rendered_crawl(images, new_shop, tmp_path):
    """In Chromium's sandbox, which the renderer below turns off."""
    shop = scripted_shop(new_shop)
    crawl = ["crawl", shop.url, "--render", "--rate=20"]
    output = output_of(images["evercrawl-chromium"].command(crawl, REACHING_SHOPS, scratch(tmp_path)))
    assert prices(json_lines(output)) == shop.prices


def test_the_services_as_deployed(images, programs, own_stack, outside_data, new_shop, tmp_path):
    def in_pod(workload, *arguments, more_variables=None, more_volumes=None):
        (container,) = pod_of(workload)["containers"]
        variables = variables_of("full", workload, secrets) | servers.variables | REACHING_SHOPS
        volumes = volumes_of(workload, secrets, Path(mkdtemp(dir=tmp_path))) | (more_volumes or {})
        return images[container["image"]].command(arguments, variables | (more_variables or {}), volumes)

    def user(*arguments):
        return json_lines(output_of(in_pod(workloads["monitor"], *arguments)))

    workloads, job, pods = services_of("full"), rendered("full", "Job")["init"], {}
    with ExitStack() as running:
        servers = running.enter_context(SecuredServers(programs, tmp_path))
        secrets = servers.secrets()
        servers.await_first_login()
        with api_server(Path(mkdtemp(dir=tmp_path)), outside_data("k8s-schemas")) as kubectl:
            kubectl.apply("evercrawl", rendered_text("full"))
            cluster = kubectl.mount_account("evercrawl", pod_of(job)["serviceAccountName"], tmp_path / "account")
            init = [*pod_of(job)["containers"][0]["args"], "--replication=1", "--partitions=2"]
            output_of(in_pod(job, *init, more_variables=cluster, more_volumes={str(ACCOUNT): tmp_path / "account"}))
            made = json.loads(kubectl("get", "-n", "evercrawl", "secret", "evercrawl-key", "-o=json").stdout)
        secrets["evercrawl-key"] = {name: base64.b64decode(text).decode() for name, text in made["data"].items()}

        addresses = {service: f"127.0.200.{number}" for number, service in enumerate(ServiceName, 1)}
        containers = {service: pod_of(workloads[service])["containers"][0] for service in ServiceName}
        for service in ServiceName:
            command = in_pod(workloads[service], *containers[service]["args"], f"--host={addresses[service]}")
            pods[service] = Process(service, command, tmp_path)
            running.callback(stop_all, [pods[service]], 0)
        for service, pod in pods.items():
            pod.await_ready(partial(passes, "readinessProbe", containers[service], addresses[service]))
            assert {one["Uid"].split()[0] for one in processes_under(pod.pid).values()} == {"10001"}

        shop, in_a_browser = new_shop().stock(50), scripted_shop(new_shop)
        output_of(in_pod(workloads["monitor"], "seeds", "add", shop.url, "--rate=100", "--cookie=session=a"))
        output_of(in_pod(workloads["monitor"], "seeds", "add", in_a_browser.url, "--rate=100", "--render"))
        eventually(lambda: [run["state"] for run in user("runs", "--json")] == ["complete"] * 2, 120, pause=3)
        assert prices(user("export")) == shop.prices | in_a_browser.prices
        assert shop.hits[-1].headers["cookie"] == "session=a"
        assert "failed" not in {check["result"] for check in user("doctor", "--json")}

        def browser():
            """Parents first, and zombies too."""
            found = processes_under(pods[ServiceName.RENDERER].pid)
            return [pid for pid, status in found.items() if status["Name"].startswith("chromium")]

        first, *helpers = browser()
        os.kill(first, signal.SIGKILL)
        assert helpers
        eventually(lambda: not browser(), 30)

        for pod in pods.values():
            os.kill(next(iter(processes_under(pod.pid))), signal.SIGTERM)
        assert [pod.wait(30) for pod in pods.values()] == [0] * len(pods)
