"""The overlays keep their promises."""

import json
import re
import subprocess
from collections import defaultdict
from functools import partial
from ipaddress import ip_address, ip_network

import jsonschema
import pytest
import yaml

from evercrawl.local_cluster.servers import DURABLE_WRITES
from evercrawl.local_cluster.services import STORELESS
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.runtime.replica import STOP_SECONDS
from evercrawl_core.runtime.settings import Settings
from support.manifests import (
    OVERLAYS,
    ROOT,
    cassandra_config,
    only_spec,
    pod_of,
    rendered,
    services_of,
    skaffold_profile,
    variables_of,
)
from support.tools import fetch_kubernetes

pytestmark = [pytest.mark.slow, pytest.mark.untimed, pytest.mark.xdist_group("kubernetes")]


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_each_service_has_a_workload_of_its_name_that_is_guarded(overlay):
    for service in ServiceName:
        pod = pod_of(services_of(overlay)[service])
        (container,) = pod["containers"]
        assert container["args"][:2] == ["run", service]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert pod["terminationGracePeriodSeconds"] > STOP_SECONDS
        assert rendered(overlay, "PodDisruptionBudget")[service]["spec"]["selector"]["matchLabels"] == {"app": service}
    variables = {name for one in rendered(overlay, "ConfigMap").values() for name in one["data"]} - {"dashboard.json"}
    assert variables <= {f"EVERCRAWL_{name.upper()}" for name in Settings.model_fields}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_scheduler_keeps_its_files_on_a_claim_whose_modes_no_mount_changes(overlay):
    """The kubelet adds the group's rights to each file, but with this policy only once (pkg/volume/volume_linux.go)."""
    scheduler = rendered(overlay, "StatefulSet")["scheduler"]
    (claim,), pod = scheduler["spec"]["volumeClaimTemplates"], pod_of(scheduler)
    folder = variables_of(overlay, scheduler, defaultdict(lambda: defaultdict(str)))["EVERCRAWL_STATE_DIR"]
    assert {"name": claim["metadata"]["name"], "mountPath": folder} in pod["containers"][0]["volumeMounts"]
    assert claim["metadata"]["name"] not in [volume["name"] for volume in pod["volumes"]]
    assert pod["securityContext"]["fsGroupChangePolicy"] == "OnRootMismatch"


def test_production_has_no_single_point_of_failure():
    only = partial(only_spec, "production")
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
    for service in set(ServiceName) - {ServiceName.RENDERER}:
        spread = pod_of(workloads[service])["topologySpreadConstraints"][0]
        assert workloads[service]["spec"]["replicas"] == 2
        assert (spread["topologyKey"], spread["whenUnsatisfiable"]) == ("kubernetes.io/hostname", "DoNotSchedule")
    assert [pod_of(workloads[name])["containers"][0]["image"] for name in ("redis", "config-redis")] == ["redis:8"] * 2
    assert not rendered("production", "ScaledObject"), "nothing fights kubectl scale"


def test_cass_operator_starts_the_datacenter_and_never_deletes_its_volumes():
    """In pkg/reconciliation, IsValid (handler.go) wants a class, and deletePVCs heeds the annotation."""
    datacenter = rendered("production", "CassandraDatacenter")["dc1"]
    assert datacenter["spec"]["storageConfig"]["cassandraDataVolumeClaimSpec"]["storageClassName"]
    assert datacenter["metadata"]["annotations"]["cassandra.datastax.com/delete-pvc"] == "false"
    assert only_spec("production", "KafkaNodePool")["storage"]["deleteClaim"] is False


def test_cassandra_shows_a_certificate_of_the_authority_that_the_services_trust():
    """cert-manager writes `ca.crt` to a Certificate's Secret, and for CombinedPEM also `tls-combined.pem`."""
    pod = only_spec("production", "CassandraDatacenter")["podTemplateSpec"]["spec"]
    (mount,), (volume,) = pod["containers"][0]["volumeMounts"], pod["volumes"]
    issued = {one["spec"]["secretName"]: one["spec"] for one in rendered("production", "Certificate").values()}
    certificate = issued[volume["secret"]["secretName"]]
    authority = issued[rendered("production", "Issuer")[certificate["issuerRef"]["name"]]["spec"]["ca"]["secretName"]]
    assert cassandra_config()["cassandra-yaml"]["client_encryption_options"]["keystore"] == (
        f"{mount['mountPath']}/tls-combined.pem"
    )
    assert certificate["additionalOutputFormats"] == [{"type": "CombinedPEM"}]
    assert (certificate["privateKey"]["encoding"], authority["privateKey"]["rotationPolicy"]) == ("PKCS8", "Never")
    for service in set(ServiceName) - STORELESS:
        secrets = secrets_in(rendered("production", "Deployment")[service])
        assert [one["key"] for one in secrets[certificate["secretName"]]["items"]] == ["ca.crt"]


def secrets_in(workload):
    return {one["secret"]["secretName"]: one["secret"] for one in pod_of(workload)["volumes"] if "secret" in one}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_secrets_and_rights_go_only_to_the_pods_that_need_them(overlay):
    def those(has):
        return {name for name, workload in workloads.items() if has(workload)}

    def mounting(secret):
        return those(lambda one: secret in secrets_in(one))

    def setting(variable):
        return those(lambda one: variable in [each["name"] for each in pod_of(one)["containers"][0].get("env", [])])

    workloads = services_of(overlay) | rendered(overlay, "Job")
    workloads |= {name: one["spec"]["jobTemplate"] for name, one in rendered(overlay, "CronJob").items()}
    fetchers = {"fetcher", "renderer"}
    assert mounting("evercrawl-key") == setting("EVERCRAWL_KEY_FILE") == {"scheduler", "notifier", *fetchers}
    assert mounting("evercrawl-fetcher-secrets") == setting("EVERCRAWL_SECRETS_FILE") == fetchers
    assert secrets_in(workloads["fetcher"])["evercrawl-fetcher-secrets"]["optional"]
    hidden = {"name": "EVERCRAWL_CASSANDRA_PASSWORD", "value": ""}
    assert those(lambda one: hidden in pod_of(one)["containers"][0].get("env", [])) == STORELESS
    assert not mounting("cassandra-tls") & STORELESS
    assert setting("EVERCRAWL_BROWSER_SANDBOX") == {"renderer"}
    assert those(lambda one: pod_of(one)["automountServiceAccountToken"]) == {"init"}


def test_the_first_process_of_each_pod_reaps_orphans():
    """A `command` would replace it. `scripts/images` counts the zombies."""
    assert '\nENTRYPOINT ["tini", ' in (ROOT / "Dockerfile").read_text()
    for service in ServiceName:
        assert "command" not in pod_of(services_of("full")[service])["containers"][0]


def test_each_bundled_cassandra_has_the_options_that_were_tested_with_a_kill():
    compose = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["cassandra"]["environment"]
    (container,) = pod_of(rendered("dev", "StatefulSet")["cassandra"])["containers"]
    dev = {one["name"]: one["value"] for one in container["env"]}
    assert compose["JVM_EXTRA_OPTS"].split() == dev["JVM_EXTRA_OPTS"].split() == list(DURABLE_WRITES)
    assert set(cassandra_config()["jvm-server-options"]["additional-jvm-opts"]) >= set(DURABLE_WRITES)


def test_the_api_has_a_service_and_the_archive_a_cron_job_with_the_others_secrets():
    assert rendered("production", "Service")["api"]["spec"]["selector"] == {"app": "api"}
    assert not rendered("production", "Ingress")
    (rule,) = rendered("full", "Ingress")["api"]["spec"]["rules"]
    assert rule["http"]["paths"][0]["backend"]["service"]["name"] == "api"
    job = rendered("full", "CronJob")["archive"]["spec"]
    (archive,), (init,) = (pod_of(one)["containers"] for one in (job["jobTemplate"], rendered("full", "Job")["init"]))
    assert (job["concurrencyPolicy"], archive["args"][0], len(archive["args"])) == ("Forbid", "archive", 2)
    assert all(archive[name] == init[name] for name in ("env", "envFrom", "volumeMounts", "securityContext"))


@pytest.mark.parametrize(
    ("name", "selector", "own_servers"),
    [
        ("fetchers", {"matchExpressions": [{"key": "app", "operator": "In", "values": ["fetcher", "renderer"]}]}, []),
        (
            "notifier",
            {"matchLabels": {"app": "notifier"}},
            [{"app": "cassandra"}, {"cassandra.datastax.com/cluster": "evercrawl"}],
        ),
    ],
)
def test_who_calls_out_reaches_no_private_address(name, selector, own_servers):
    policy = rendered("production", "NetworkPolicy")[name]["spec"]
    peers = [peer for rule in policy["egress"] for peer in rule.get("to", [])]
    blocks = [peer["ipBlock"] for peer in peers if "ipBlock" in peer]

    def is_open(address):
        def is_in(text):
            return ip_address(address) in ip_network(text)

        return any(is_in(block["cidr"]) and not any(map(is_in, block.get("except", []))) for block in blocks)

    assert policy["podSelector"] == selector
    assert "ports" not in policy["egress"][-1], "shops, webhooks and mail servers listen on any"
    assert all(map(is_open, ("203.0.113.9", "2001:db8::1")))
    assert not any(map(is_open, ("10.96.0.1", "172.20.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "fd00::1")))
    servers = [peer["podSelector"]["matchLabels"] for peer in peers if "podSelector" in peer]
    assert servers == [{"app": "kafka"}, {"app": "config-redis"}, *own_servers]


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
            if service == "fetcher":
                assert options["ignoreNullValues"] == "false", "prometheus_scaler.go reads an empty answer as 0"
            else:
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


def test_skaffold_restarts_no_pod_that_has_not_changed():
    """By TransformAllowlist (kubernetes/manifest/visitor.go), a run's id goes into every `metadata` of these.

    An entry of `resourceSelector` replaces that rule. Strimzi copies a Kafka's labels to its pods.
    """
    for overlay in OVERLAYS:
        selector = skaffold_profile(overlay)["resourceSelector"]
        allowed, denied = ({one["groupKind"]: one for one in selector[name]} for name in ("allow", "deny"))
        for kind in ("Deployment.apps", "StatefulSet.apps"):
            # The status check finds workloads by their own label.
            assert (allowed[kind]["labels"], allowed[kind]["image"]) == ([".metadata.labels"], [".*"])
        assert denied["Kafka.kafka.strimzi.io"]["labels"] == [".*"]


def test_compose_accepts_its_file_shares_one_key_and_keeps_the_schedulers_files():
    programs = fetch_kubernetes()
    compose = next(programs.parent.rglob("docker-compose"))
    command = [compose, "--profile=cli", "config", "--format=json"]
    services = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)["services"]
    for name in set(ServiceName) - {ServiceName.RENDERER}:
        assert int(services[name]["stop_grace_period"].removesuffix("s")) > STOP_SECONDS
    may_write = {
        name: not volume.get("read_only")
        for name, service in services.items()
        for volume in service.get("volumes", [])
        if volume["source"] == "key" and service["environment"]["EVERCRAWL_KEY_FILE"].startswith(volume["target"])
    }
    assert may_write == {"init": True, "scheduler": False, "fetcher": False, "notifier": False, "cli": False}
    kept = {volume["target"] for volume in services["scheduler"]["volumes"] if not volume.get("read_only")}
    assert kept == set(re.findall(r"EVERCRAWL_STATE_DIR=(\S+)", (ROOT / "Dockerfile").read_text()))
