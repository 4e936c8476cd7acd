"""A real kube-apiserver with the operators' schemas. Only `controllers` acts on what it stores."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import trustme
import yaml

from evercrawl.local_cluster.process import Process, free_ports, stop_all
from support.command import eventually
from support.manifests import ROOT
from support.tools import fetch_kubernetes

# Where no schema of these is at hand, they are stored unchecked.
OPTIONAL_SCHEMAS = {
    "certificates.cert-manager.io": "Certificate",
    "issuers.cert-manager.io": "Issuer",
    "prometheuses.monitoring.coreos.com": "Prometheus",
}


class Kubectl:
    def __init__(self, folder, port, token):
        self.port, self.authority, self._folder = port, folder / "tls/apiserver.crt", folder
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(self.authority)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        self._variables = os.environ | {
            "KUBECONFIG": str(folder / "kubeconfig"),
            "KUBECACHEDIR": str(folder / "cache"),
            "PATH": f"{fetch_kubernetes()}{os.pathsep}{os.environ['PATH']}",
        }

    def __call__(self, *arguments, input=None, status=0):
        return self._run(["kubectl", "--warnings-as-errors", *arguments], status, input)

    def apply(self, namespace, text, status=0):
        """Into a namespace that warns of any pod that is not `restricted`, which is a failure here."""
        labels = {"pod-security.kubernetes.io/warn": "restricted"}
        space = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}
        text = f"---\n{json.dumps(space)}\n---\n{text}"
        return self("apply", "-n", namespace, "--server-side", "--validate=strict", "-f-", input=text, status=status)

    def hook(self, command, namespace, status=0):
        """As skaffold runs it."""
        return self._run(command, status, SKAFFOLD_KUBE_CONTEXT="test", SKAFFOLD_NAMESPACES=namespace)

    @contextmanager
    def controllers(self):
        """Kubernetes's own, for workloads. With no kubelet, a pod is never ready unless a test says so."""
        names = "deployment,replicaset,statefulset,garbagecollector,serviceaccount,pvc-protection"
        options = ["--kubeconfig=kubeconfig", f"--controllers={names}", "--leader-elect=false", "--secure-port=0"]
        command = [fetch_kubernetes() / "kube-controller-manager", *options, "--kube-api-qps=200"]
        process = Process("controllers", command, self._folder)
        try:
            yield
        finally:
            stop_all([process], 1)

    def mount_account(self, namespace, name, folder):
        """Writes the files, and returns the variables, that a pod of this service account gets."""
        folder.mkdir(exist_ok=True)
        (folder / "token").write_text(self("create", "token", "-n", namespace, name).stdout)
        (folder / "namespace").write_text(namespace)
        (folder / "ca.crt").write_text(self.authority.read_text())
        return {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self.port)}

    def _run(self, command, status, input=None, **variables):
        options = {"cwd": ROOT, "env": self._variables | variables, "input": input}
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert status is None or result.returncode == status, result.stderr
        return result


@contextmanager
def api_server(folder, schemas):
    (client, peer, port), token = free_ports(3, 23000), secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.write_to_path(folder / "accounts.key")
    etcd = [f"--{name}-client-urls=http://127.0.0.1:{client}" for name in ("listen", "advertise")]
    etcd += [f"--listen-peer-urls=http://127.0.0.1:{peer}", "--data-dir=etcd", "--unsafe-no-fsync"]
    server = f"""
        --etcd-servers=http://127.0.0.1:{client} --secure-port={port} --cert-dir=tls --token-auth-file=tokens.csv
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --authorization-mode=RBAC
        --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
        --service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.96.0.0/16
    """.split()
    kubectl = Kubectl(folder, port, token)
    with ExitStack() as running:
        for name, options in (("etcd", etcd), ("kube-apiserver", server)):
            running.callback(stop_all, [Process(name, [fetch_kubernetes() / name, *options], folder)], 1)
        eventually(lambda: kubectl("get", "--raw=/readyz", status=None).stdout == "ok", 120, pause=1)
        files = (f"-f={file}" for file in schemas.glob("*.yaml"))
        known = kubectl("apply", "--server-side", "--warnings-as-errors=false", *files).stdout
        if missing := [_any_fields(name, kind) for name, kind in OPTIONAL_SCHEMAS.items() if name not in known]:
            kubectl("create", "-f-", input=yaml.safe_dump_all(missing))
        # It fails at once for a CRD that has no conditions yet.
        eventually(lambda: kubectl("wait", "--for=condition=established", "crd", "--all", status=None).returncode == 0)
        yield kubectl


def _any_fields(name, kind):
    plural, _, group = name.partition(".")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
