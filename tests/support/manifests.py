"""The rendered overlays, and what a kubelet would make of their containers."""

import json
import subprocess
from functools import cache
from pathlib import Path

import httpx
import yaml

from evercrawl_core.contracts.service_names import ServiceName
from support.tools import fetch_kubernetes

ROOT = Path(__file__).parents[2]
OVERLAYS = sorted(folder.name for folder in (ROOT / "k8s/overlays").iterdir())


@cache
def rendered_text(overlay, root=ROOT):
    command = [fetch_kubernetes() / "kubectl", "kustomize", root / "k8s/overlays" / overlay]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@cache
def rendered(overlay, kind):
    """By name."""
    items = yaml.load_all(rendered_text(overlay), yaml.CSafeLoader)
    return {item["metadata"]["name"]: item for item in items if item["kind"] == kind}


def services_of(overlay):
    """Each service's workload."""
    workloads = rendered(overlay, "Deployment") | rendered(overlay, "StatefulSet")
    return {service: workloads[service] for service in ServiceName}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def only_spec(overlay, kind):
    (item,) = rendered(overlay, kind).values()
    return item["spec"]


def cassandra_config():
    return json.loads(rendered("production", "Secret")["cassandra-config"]["stringData"]["config"])


def skaffold_profile(overlay):
    config = yaml.safe_load((ROOT / "skaffold.yaml").read_text())
    return config | next((one for one in config["profiles"] if one["name"] == overlay), {})


def variables_of(overlay, workload, secrets):
    (container,), variables = pod_of(workload)["containers"], {}
    for source in container["envFrom"]:
        if "configMapRef" in source:
            variables |= rendered(overlay, "ConfigMap")[source["configMapRef"]["name"]]["data"]
        else:
            variables |= secrets[source["secretRef"]["name"]]
    for variable in container.get("env", []):
        source = variable.get("valueFrom", {}).get("secretKeyRef")
        variables[variable["name"]] = secrets[source["name"]][source["key"]] if source else variable["value"]
    return variables


def volumes_of(workload, secrets, folder):
    """Makes a folder for each, and returns them by the path at which the container sees them."""
    volumes, places = {volume["name"]: volume for volume in pod_of(workload)["volumes"]}, {}
    for mount in pod_of(workload)["containers"][0]["volumeMounts"]:
        (place := folder / workload["metadata"]["name"] / mount["name"]).mkdir(parents=True)
        if secret := volumes.get(mount["name"], {}).get("secret"):
            files = secrets.get(secret["secretName"], {}) if secret.get("optional") else secrets[secret["secretName"]]
            for name, text in files.items():
                (place / name).write_text(text)
        places[mount["mountPath"]] = place
    return places


def with_paths_outside(variables, volumes):
    """For a process that runs in no container."""
    return variables | {
        name: str(place / Path(value).relative_to(path))
        for name, value in variables.items()
        for path, place in volumes.items()
        if Path(value).is_relative_to(path)
    }


def passes(probe, container, address):
    call = container[probe]["httpGet"]
    (port,) = (one["containerPort"] for one in container["ports"] if one["name"] == call["port"])
    try:
        return httpx.get(f"http://{address}:{port}{call['path']}", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False
