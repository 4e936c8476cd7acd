"""The overlays keep their promises, and a real kube-apiserver accepts them."""

import json
import secrets
import subprocess
from contextlib import ExitStack
from ipaddress import ip_address, ip_network

import jsonschema
import pytest
import trustme
import yaml

from evercrawl._cli.verbs.run import Service
from evercrawl._local_cluster.process import Process, free_ports, stop_all
from evercrawl._local_cluster.servers import DURABLE_WRITES
from evercrawl_core.settings import Settings
from evercrawl_core.topics import Topic, spec_of
from support.command import eventually
from support.manifests import OVERLAYS, ROOT, pod_of, rendered, rendered_text
from support.tools import fetch_kubernetes

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kubernetes")]
# The operators' schemas that are at hand lack these two kinds.
UNCHECKED_KINDS = ("KafkaUser", "TriggerAuthentication")


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory, outside_data):
    schemas, folder, programs = outside_data("k8s-schemas"), tmp_path_factory.mktemp("kubernetes"), fetch_kubernetes()
    (client, peer, port), token = free_ports(3, 23000), secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.write_to_path(folder / "accounts.key")
    etcd = [f"--{name}-client-urls=http://127.0.0.1:{client}" for name in ("listen", "advertise")]
    etcd += [f"--listen-peer-urls=http://127.0.0.1:{peer}", "--data-dir=etcd", "--unsafe-no-fsync"]
    server = f"""
        --etcd-servers=http://127.0.0.1:{client} --secure-port={port} --cert-dir=tls --token-auth-file=tokens.csv
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
        --service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.96.0.0/16
    """.split()

    def call(*arguments, input=None, status=0):
        access = (f"--server=https://127.0.0.1:{port}", f"--token={token}", "--insecure-skip-tls-verify")
        own = ("--kubeconfig=/dev/null", f"--cache-dir={folder}/cache", "--warnings-as-errors")
        result = subprocess.run(
            [programs / "kubectl", *access, *own, *arguments], input=input, capture_output=True, text=True
        )
        assert status is None or result.returncode == status, result.stderr
        return result

    with ExitStack() as running:
        for name, options in (("etcd", etcd), ("kube-apiserver", server)):
            running.callback(stop_all, [Process(name, [programs / name, *options], folder)], 1)
        eventually(lambda: call("get", "--raw=/readyz", status=None).stdout == "ok", 120, pause=1)
        call("apply", "--server-side", "--warnings-as-errors=false", *(f"-f={file}" for file in schemas.glob("*.yaml")))
        # It fails at once for a CRD that has no conditions yet.
        eventually(lambda: call("wait", "--for=condition=established", "crd", "--all", status=None).returncode == 0)
        yield call


def apply(kubectl, namespace, text, status=0):
    labels = {"pod-security.kubernetes.io/warn": "restricted"}
    items = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}]
    items += [item for item in yaml.load_all(text, yaml.CSafeLoader) if item["kind"] not in UNCHECKED_KINDS]
    text = yaml.dump_all(items, Dumper=yaml.CSafeDumper)
    return kubectl("apply", "-n", namespace, "--server-side", "--validate=strict", "-f-", input=text, status=status)


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_api_server_accepts_an_overlay_and_kubectl_scale_works(kubectl, overlay):
    apply(kubectl, overlay, rendered_text(overlay))
    kubectl("scale", "-n", overlay, "deployment/product-extractor", "--replicas=5")
    assert kubectl("get", "-n", overlay, "deployment/product-extractor", "-o=jsonpath={.spec.replicas}").stdout == "5"


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [("runAsNonRoot: true", "runAsNonRoot: false", "restricted"), ("deleteClaim:", "eraseClaim:", "eraseClaim")],
)
def test_the_api_server_refuses_a_spoiled_overlay(kubectl, old, new, refusal):
    assert (
        refusal in apply(kubectl, f"spoiled-{len(new)}", rendered_text("production").replace(old, new), status=1).stderr
    )


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_each_service_has_a_deployment_of_its_name_that_is_guarded(overlay):
    for service in Service:
        pod = pod_of(rendered(overlay, "Deployment")[service])
        (container,) = pod["containers"]
        assert container["args"][:2] == ["run", service]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert rendered(overlay, "PodDisruptionBudget")[service]["spec"]["selector"]["matchLabels"] == {"app": service}
    variables = {name for one in rendered(overlay, "ConfigMap").values() for name in one["data"]} - {"dashboard.json"}
    assert variables <= {f"EVERCRAWL_{name.upper()}" for name in Settings.model_fields}


def test_production_has_no_single_point_of_failure():
    def only(kind):
        (item,) = rendered("production", kind).values()
        return item["spec"]

    pool, config, cassandra = only("KafkaNodePool"), only("Kafka")["kafka"]["config"], only("CassandraDatacenter")
    assert (pool["replicas"], set(pool["roles"])) == (3, {"broker", "controller"})
    assert pool["template"]["pod"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert [value for name, value in config.items() if name.endswith("replication.factor")] == [3, 3, 3]
    assert config["min.insync.replicas"] == config["transaction.state.log.min.isr"] == 2
    topics = {name: one["spec"] for name, one in rendered("production", "KafkaTopic").items()}
    assert topics.keys() == {f"evercrawl.{topic}" for topic in Topic}
    assert {(one["replicas"], one["config"]["min.insync.replicas"]) for one in topics.values()} == {(3, 2)}
    assert (cassandra["size"], cassandra["allowMultipleNodesPerWorker"]) == (3, False)
    assert "--replication=3" in pod_of(rendered("production", "Job")["init"])["containers"][0]["args"]
    workloads = rendered("production", "Deployment") | rendered("production", "StatefulSet")
    for service in set(Service) - {Service.RENDERER}:
        spread = pod_of(workloads[service])["topologySpreadConstraints"][0]
        assert workloads[service]["spec"]["replicas"] == 2
        assert (spread["topologyKey"], spread["whenUnsatisfiable"]) == ("kubernetes.io/hostname", "DoNotSchedule")
    assert [pod_of(workloads[name])["containers"][0]["image"] for name in ("redis", "config-redis")] == ["redis:8"] * 2
    assert not rendered("production", "ScaledObject"), "nothing fights kubectl scale"


def test_each_bundled_cassandra_has_the_options_that_were_tested_with_a_kill():
    compose = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["cassandra"]["environment"]
    (container,) = pod_of(rendered("dev", "StatefulSet")["cassandra"])["containers"]
    dev = {one["name"]: one["value"] for one in container["env"]}
    production = json.loads(rendered("production", "Secret")["cassandra-config"]["stringData"]["config"])
    assert compose["JVM_EXTRA_OPTS"].split() == dev["JVM_EXTRA_OPTS"].split() == list(DURABLE_WRITES)
    assert set(production["jvm-server-options"]["additional-jvm-opts"]) >= set(DURABLE_WRITES)


def test_the_api_has_a_service_and_the_archive_a_cron_job_with_the_others_secrets():
    assert rendered("production", "Service")["api"]["spec"]["selector"] == {"app": "api"}
    assert not rendered("production", "Ingress")
    (rule,) = rendered("full", "Ingress")["api"]["spec"]["rules"]
    assert rule["http"]["paths"][0]["backend"]["service"]["name"] == "api"
    job = rendered("full", "CronJob")["archive"]["spec"]
    (archive,), (init,) = (pod_of(one)["containers"] for one in (job["jobTemplate"], rendered("full", "Job")["init"]))
    assert (job["concurrencyPolicy"], archive["args"][0], len(archive["args"])) == ("Forbid", "archive", 2)
    assert all(archive[name] == init[name] for name in ("env", "envFrom", "volumeMounts", "securityContext"))


def test_fetchers_reach_no_private_address():
    policy = rendered("production", "NetworkPolicy")["fetchers"]["spec"]
    peers = [peer for rule in policy["egress"] for peer in rule.get("to", [])]
    blocks = [peer["ipBlock"] for peer in peers if "ipBlock" in peer]

    def is_open(address):
        def is_in(text):
            return ip_address(address) in ip_network(text)

        return any(is_in(block["cidr"]) and not any(map(is_in, block.get("except", []))) for block in blocks)

    assert policy["podSelector"]["matchExpressions"][0]["values"] == ["fetcher", "renderer"]
    assert all(map(is_open, ("203.0.113.9", "2001:db8::1")))
    assert not any(map(is_open, ("10.96.0.1", "172.20.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "fd00::1")))
    assert [peer["podSelector"]["matchLabels"]["app"] for peer in peers if "podSelector" in peer] == [
        "kafka",
        "config-redis",
    ]


def test_keda_scales_what_it_should_with_parameters_that_it_knows(outside_data):
    scalers = json.loads((outside_data("k8s-schemas") / "keda-scalers-schema.json").read_text())["scalers"]
    known = {one["type"]: {parameter["name"] for parameter in one["parameters"]} for one in scalers}
    scaled = {name: one["spec"] for name, one in rendered("full", "ScaledObject").items()}
    assert scaled.keys() == {"fetcher", "raw-extractor", "product-extractor", "writer"}
    for service, spec in scaled.items():
        assert "replicas" not in rendered("full", "Deployment")[service]["spec"]
        assert spec["maxReplicaCount"] <= spec_of(Topic.PAGES).partitions
        for trigger in spec["triggers"]:
            options = trigger["metadata"]
            assert options.keys() <= known[trigger["type"]]
            if service != "fetcher":
                assert (options["offsetResetPolicy"], options["consumerGroup"]) == ("earliest", f"evercrawl.{service}")
                assert service in spec_of(Topic(options["topic"].removeprefix("evercrawl."))).consumers


def test_skaffold_names_each_overlay_and_targets_of_the_dockerfile(outside_data):
    text = (ROOT / "skaffold.yaml").read_text()
    config = yaml.safe_load(text)
    jsonschema.validate(config, json.loads((outside_data("k8s-schemas") / "skaffold-v4beta14.json").read_text()))
    parts = [config, *config["profiles"]]
    assert sorted(part["manifests"]["kustomize"]["paths"] for part in parts) == [
        [f"k8s/overlays/{one}"] for one in OVERLAYS
    ]
    for artifact in (artifact for part in parts for artifact in part.get("build", {}).get("artifacts", [])):
        assert f" AS {artifact['docker']['target']}\n" in (ROOT / "Dockerfile").read_text()


def test_compose_accepts_its_file():
    programs = fetch_kubernetes()
    compose = next(programs.parent.rglob("docker-compose"))
    result = subprocess.run([compose, "config", "--services"], cwd=ROOT, capture_output=True, text=True, check=True)
    assert set(result.stdout.split()) >= set(Service) - {Service.RENDERER}
