"""Deploying, deploying again and deleting, against a real kube-apiserver. skaffold's part follows its source, 2.24."""

import base64
import json
import shlex
from collections import Counter
from pathlib import Path

import pytest
import yaml

from docs.pages import blocks_of
from evercrawl.operations import key_secret
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.errors import FatalError
from support.api_server import api_server
from support.command import eventually
from support.manifests import OVERLAYS, only_spec, pod_of, rendered, rendered_text, skaffold_profile

pytestmark = [pytest.mark.slow, pytest.mark.untimed, pytest.mark.xdist_group("kubernetes")]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory, outside_data):
    with api_server(tmp_path_factory.mktemp("kubernetes"), outside_data("k8s-schemas")) as kubectl:
        yield kubectl


def item(version, kind, name, labels=None, **fields):
    return json.dumps({"apiVersion": version, "kind": kind, "metadata": {"name": name, "labels": labels}} | fields)


def of_kinds(overlay, *kinds):
    return yaml.safe_dump_all(one for kind in kinds for one in rendered(overlay, kind).values())


def hook(overlay, moment, name):
    hooks = skaffold_profile(overlay)["deploy"]["kubectl"]["hooks"][moment]
    (command,) = (one["host"]["command"] for one in hooks if one["host"]["command"][1].endswith(name))
    return command


class Namespace:
    """It stands in for the kubelets."""

    def __init__(self, kubectl, name):
        self._kubectl, self._name = kubectl, name

    def __call__(self, command):
        return self._kubectl("-n", self._name, *shlex.split(command.removeprefix("kubectl "))).stdout

    def apply(self, text):
        self._kubectl.apply(self._name, text)

    def get(self, kind, selector="evercrawl/role=service"):
        return {
            one["metadata"]["name"]: one for one in json.loads(self(f"get {kind} -l '{selector}' -o json"))["items"]
        }

    def ids(self, kind):
        return {name: one["metadata"]["uid"] for name, one in self.get(kind, "app=scheduler").items()}

    def make_ready(self, *pods):
        ready = json.dumps({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})
        self(f"patch pod {' '.join(pods)} --subresource=status --type=merge -p '{ready}'")


def documented(page, start):
    (line,) = (line for block in blocks_of(page) for line in block.code.splitlines() if line.startswith(start))
    return line


def test_a_scheduler_keeps_its_claim_through_scaling_and_a_rollback(kubectl):
    def await_pods(count, but=()):
        return eventually(lambda: len(ids := space.ids("pod")) == count and not {*ids.values()} & {*but} and ids, 30)

    space, page = Namespace(kubectl, "disks"), "docs/kubernetes.md"
    with kubectl.controllers():
        space.apply(of_kinds("own-servers", "StatefulSet"))
        await_pods(2)  # though the first is not ready
        space(documented(page, "kubectl scale statefulset"))
        await_pods(3)
        claims = space.ids("pvc")
        assert claims.keys() == {f"state-scheduler-{number}" for number in range(3)}
        space("scale statefulset/scheduler --replicas=0")
        eventually(lambda: not space.ids("pod"), 30)
        space("scale statefulset/scheduler --replicas=2")
        space.make_ready(*(pods := await_pods(2)))

        for command in (documented(page, "kubectl rollout restart"), "rollout undo statefulset/scheduler"):
            space(command)  # the restarted pod never becomes ready, as in a bad release
            pods |= {"scheduler-1": await_pods(2, but=[pods["scheduler-1"]])["scheduler-1"]}
        assert (space.ids("pod"), space.ids("pvc")) == (pods, claims)

        space(documented(page, "kubectl delete pvc") + " --wait=false")
        await_pods(2, but=[pods["scheduler-1"]])
        emptied = claims.pop("state-scheduler-1")
        eventually(lambda: space.ids("pvc").get("state-scheduler-1", emptied) != emptied, 30)
        assert space.ids("pvc").items() > claims.items()


def test_format_1_keeps_all_its_pods_until_the_changelogs_command_removes_them(kubectl, release_1):
    def counts(selector):
        return Counter(pod["metadata"]["labels"]["app"] for pod in space.get("pod", selector).values())

    space, old, new = Namespace(kubectl, "upgrade"), "evercrawl/role=service,!evercrawl/format", "evercrawl/format"
    two_of_each = dict.fromkeys(set(ServiceName) - {ServiceName.RENDERER}, 2)
    of_format_1 = {name: 2 for name in two_of_each if name not in (ServiceName.MATCHER, ServiceName.NOTIFIER)}
    with kubectl.controllers():
        space.apply(rendered_text("own-servers", Path(release_1["PYTHONPATH"].partition(":")[0]).parent))
        eventually(lambda: counts(old) == of_format_1, 30)
        space.make_ready(*space.get("pod"))

        kubectl.hook(hook("own-servers", "before", "remove-init-job"), "upgrade")
        space.apply(rendered_text("own-servers"))
        eventually(lambda: counts(new) == two_of_each | dict.fromkeys(of_format_1.keys() - {"scheduler"}, 1), 30)
        space.make_ready("scheduler-0", "scheduler-1")
        space(documented("CHANGELOG.md", "kubectl rollout status") + " --timeout=30s")
        assert counts(old) == of_format_1

        space(documented("CHANGELOG.md", "kubectl delete"))
        eventually(lambda: (counts(old), counts(new)) == ({}, two_of_each), 30)
        assert space.get("deployment").keys() == set(ServiceName) - {ServiceName.SCHEDULER}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_an_overlay_is_accepted_and_kubectl_scale_works(kubectl, overlay):
    kubectl.apply(overlay, rendered_text(overlay))
    workloads = ("deployment/product-extractor", "statefulset/scheduler")
    kubectl("scale", "-n", overlay, *workloads, "--replicas=5")
    assert kubectl("get", "-n", overlay, *workloads, "-o=jsonpath={.items[*].spec.replicas}").stdout == "5 5"


@pytest.mark.parametrize(
    ("kind", "old", "new", "refusal"),
    [
        ("StatefulSet", "runAsNonRoot: true", "runAsNonRoot: false", "restricted"),
        ("KafkaNodePool", "deleteClaim:", "eraseClaim:", "eraseClaim"),
    ],
)
def test_a_spoiled_overlay_is_refused(kubectl, kind, old, new, refusal):
    assert refusal in kubectl.apply("spoiled", of_kinds("production", kind).replace(old, new), status=1).stderr


def test_a_restricted_namespace_accepts_the_operators_pods(kubectl):
    """cass-operator completes the containers that it finds by name, and adds the rest (construct_podtemplatespec.go).

    Strimzi gives a container the securityContext of its template, and by default none.
    """
    cassandra = only_spec("production", "CassandraDatacenter")
    assert cassandra["readOnlyRootFilesystem"] is False, "with true, buildContainers replaces the securityContext"
    given = cassandra["podTemplateSpec"]["spec"]
    assert [one["name"] for one in given["initContainers"]] == ["server-config-init-base", "server-config-init"]
    assert [one["name"] for one in given["containers"]] == ["cassandra", "server-system-logger"]
    nodes = only_spec("production", "KafkaNodePool")["template"]
    entities = only_spec("production", "Kafka")["entityOperator"]["template"]
    assert "securityContext" not in nodes["pod"], "it would replace the fsGroup with which the volumes were written"
    pods = {
        "cassandra": given,
        "kafka": {"containers": [{"name": "kafka"} | nodes["kafkaContainer"]]},
        "entities": {"containers": [{"name": one} | entities[f"{one}OperatorContainer"] for one in ("topic", "user")]},
    }
    for name, pod in pods.items():
        lists = {key: [one | {"image": "any"} for one in pod.get(key, [])] for key in ("initContainers", "containers")}
        kubectl.apply("operators", item("v1", "PodTemplate", name, template={"spec": pod | lists}))


def test_a_deployment_that_failed_can_be_repeated(kubectl):
    job = of_kinds("dev", "Job")
    mended = job.replace("image: evercrawl", "image: evercrawl:mended")
    kubectl.apply("retry", job)
    assert "immutable" in kubectl.apply("retry", mended, status=1).stderr
    (command,) = {tuple(hook(overlay, "before", "remove-init-job")) for overlay in OVERLAYS}
    for _ in range(2):  # the second time there is no Job, as in a first deployment
        kubectl.hook(command, "retry")
    kubectl.apply("retry", mended)


def test_the_key_is_made_once_and_outlives_skaffold_delete_with_the_servers(kubectl, tmp_path, monkeypatch):
    def key():
        secret = json.loads(kubectl("get", "-n", "kept", "secret", name, "-o=json").stdout)
        return {file: base64.b64decode(text) for file, text in secret["data"].items()}

    kubectl.apply("kept", rendered_text("production"))
    job = pod_of(rendered("production", "Job")["init"])
    (name,) = (word.partition("=")[2] for word in job["containers"][0]["args"] if word.startswith("--key-secret="))
    assert job["automountServiceAccountToken"]
    monkeypatch.setattr(key_secret, "ACCOUNT", tmp_path)
    for variable, value in kubectl.mount_account("kept", job["serviceAccountName"], tmp_path).items():
        monkeypatch.setenv(variable, value)

    assert key_secret.ensure_key_secret(name)
    first = key()
    assert not key_secret.ensure_key_secret(name)
    assert list(first) == ["secrets.key"] and len(base64.urlsafe_b64decode(first["secrets.key"])) == 64
    account = f"--as=system:serviceaccount:kept:{job['serviceAccountName']}"
    rights = kubectl("auth", "can-i", "-n", "kept", "--list", account).stdout.splitlines()
    assert [line.split() for line in rights if "secrets" in line] == [["secrets", "[]", "[]", "[create]"]]
    (tmp_path / "namespace").write_text("default")
    with pytest.raises(FatalError, match="refused to make the Secret"):
        key_secret.ensure_key_secret(name)

    (flags,) = {tuple(skaffold_profile(overlay)["deploy"]["kubectl"]["flags"]["delete"]) for overlay in OVERLAYS}
    manifests = {"input": rendered_text("production")}
    kubectl("delete", "-n", "kept", *flags, "--ignore-not-found=true", "--wait=false", "-f", "-", **manifests)
    left = kubectl("get", "-n", "kept", "--ignore-not-found", "-o=name", "-f-", **manifests).stdout.split()
    assert {one.partition("/")[0].partition(".")[0] for one in left} == {
        *("kafka", "kafkanodepool", "kafkatopic", "kafkauser"),
        *("cassandradatacenter", "secret", "certificate", "issuer"),
    }
    assert sum(one.startswith("kafkatopic") for one in left) == len(rendered("production", "KafkaTopic"))
    assert key() == first


def test_a_storage_class_that_cannot_work_stops_the_deployment_before_it_starts(kubectl):
    def check(status):
        return kubectl.hook(hook("production", "before", "check-storage-class"), "storage", status).stderr

    assert hook("full", "before", "check-storage-class")[-1] == "k8s/overlays/full"
    kubectl.apply("storage", item("storage.k8s.io/v1", "StorageClass", "gp3", provisioner="any"))
    assert "no storage class 'standard'" in (refusal := check(1)) and "one of: gp3" in refusal
    kubectl.apply("storage", item("storage.k8s.io/v1", "StorageClass", "standard", provisioner="any"))
    check(0)

    without_a_class = of_kinds("production", "CassandraDatacenter").replace("storageClassName: standard", "")
    kubectl.apply("storage", without_a_class)
    assert "never got a volume" in check(1)
    claim = only_spec("production", "CassandraDatacenter")["storageConfig"]["cassandraDataVolumeClaimSpec"]
    labels, bound = {"cassandra.datastax.com/datacenter": "dc1"}, {"storageClassName": "gp3", "volumeName": "history"}
    kubectl.apply("storage", item("v1", "PersistentVolumeClaim", "data", labels, spec=claim | bound))
    assert "volumes have the class 'gp3'" in (refusal := check(1)) and "delete" not in refusal


def test_a_scheduler_that_could_get_no_volume_stops_the_deployment_before_it_starts(kubectl, tmp_path):
    def check(status, folder=None):
        *command, overlay = hook("own-servers", "before", "check-scheduler-storage")
        return kubectl.hook([*command, folder or overlay], "claims", status).stderr

    for overlay in ("production", "full"):
        assert hook(overlay, "before", "check-scheduler-storage")[-1] == f"k8s/overlays/{overlay}"
    kubectl.apply("claims", item("storage.k8s.io/v1", "StorageClass", "ssd", provisioner="any"))
    assert "no default storage class" in (refusal := check(1)) and "ssd" in refusal
    (tmp_path / "kustomization.yaml").write_text("resources: [named.yaml]")
    for name, status in (("ssd", 0), ("sdd", 1)):
        named = f"storageClassName: {name}\n      accessModes:"
        (tmp_path / "named.yaml").write_text(of_kinds("own-servers", "StatefulSet").replace("accessModes:", named))
        assert ("no storage class 'sdd'" in check(status, tmp_path)) == bool(status)
    kubectl("annotate", "storageclass", "ssd", "storageclass.kubernetes.io/is-default-class=true")
    check(0)
    kubectl("delete", "storageclass", "ssd")
    (claim,) = only_spec("own-servers", "StatefulSet")["volumeClaimTemplates"]
    bound = claim["spec"] | {"volumeName": "made-by-hand"}
    kubectl.apply("claims", item("v1", "PersistentVolumeClaim", "state-scheduler-0", {"app": "scheduler"}, spec=bound))
    check(0)


def test_alerts_that_would_not_load_and_a_blind_autoscaler_fail_the_deployment(kubectl):
    """kube-prometheus-stack's templates/prometheus/prometheus.yaml selects by `release`, in every namespace."""

    def check(status, **differences):
        spec = {name: selector for name, selector in (chart | differences).items() if selector is not None}
        kubectl.apply("monitoring", item("monitoring.coreos.com/v1", "Prometheus", "chart", spec=spec))
        return kubectl.hook([*hook("full", "after", "check-monitoring"), "0s"], "alerts", status).stderr

    ours, other = ({"matchLabels": {"release": name}} for name in ("kube-prometheus-stack", "other"))
    chart = dict(ruleSelector=ours, podMonitorSelector=ours, ruleNamespaceSelector={}, podMonitorNamespaceSelector={})
    kubectl.apply("alerts", of_kinds("full", "PrometheusRule", "PodMonitor", "ScaledObject"))
    assert "KEDA cannot read" in check(1)
    ready = json.dumps({"status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    scaled = rendered("full", "ScaledObject")
    kubectl("patch", "-n", "alerts", "scaledobject", *scaled, "--subresource=status", "--type=merge", "-p", ready)

    either = {"matchExpressions": [{"key": "release", "operator": "In", "values": ["a", "kube-prometheus-stack"]}]}
    check(0, ruleSelector=either, podMonitorSelector={})
    assert "selects the alerts" in check(1, ruleSelector=other)
    assert "selects the alerts" in check(1, ruleNamespaceSelector=None)
    assert "selects the PodMonitor" in check(1, podMonitorSelector=None)
