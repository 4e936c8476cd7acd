"""The rendered overlays, and what a kubelet would make of their containers."""

import subprocess
from functools import cache
from pathlib import Path

import yaml

from support.tools import fetch_kubernetes

ROOT = Path(__file__).parents[2]
OVERLAYS = sorted(folder.name for folder in (ROOT / "k8s/overlays").iterdir())


@cache
def rendered_text(overlay):
    command = [fetch_kubernetes() / "kubectl", "kustomize", ROOT / "k8s/overlays" / overlay]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@cache
def rendered(overlay, kind):
    """By name."""
    items = yaml.load_all(rendered_text(overlay), yaml.CSafeLoader)
    return {item["metadata"]["name"]: item for item in items if item["kind"] == kind}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def variables_of(overlay, workload, secrets, folder):
    """Volumes become folders under `folder`, and paths in them follow."""
    pod, variables = pod_of(workload), {}
    (container,) = pod["containers"]
    for source in container["envFrom"]:
        if "configMapRef" in source:
            variables |= rendered(overlay, "ConfigMap")[source["configMapRef"]["name"]]["data"]
        else:
            variables |= secrets[source["secretRef"]["name"]]
    for variable in container.get("env", []):
        source = variable["valueFrom"]["secretKeyRef"]
        variables[variable["name"]] = secrets[source["name"]][source["key"]]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for mount in container["volumeMounts"]:
        (place := folder / mount["name"]).mkdir(parents=True)
        secret = volumes[mount["name"]].get("secret")
        for name, text in secrets[secret["secretName"]].items() if secret else ():
            (place / name).write_text(text)
        for name, value in variables.items():
            if Path(value).is_relative_to(mount["mountPath"]) and not Path(value).is_relative_to(folder):
                variables[name] = str(place / Path(value).relative_to(mount["mountPath"]))
    return variables
