"""Keeps a new key in a Kubernetes Secret. The pod needs only the right to create one, so it can never replace it."""

import os
from pathlib import Path

import httpx

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import KEY_FILE_NAME
from evercrawl_core.runtime.tls import trusting
from evercrawl_core.seeds.encryption import new_key

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def ensure_key_secret(name: str) -> bool:
    """Makes the Secret in this pod's namespace unless there is one, and says whether it did."""
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    if not (host and port and (ACCOUNT / "token").exists()):
        raise FatalError("--key-secret works only in a Kubernetes pod that has a service account's token.")
    namespace, token = ((ACCOUNT / file).read_text().strip() for file in ("namespace", "token"))
    try:
        answer = httpx.post(
            httpx.URL(scheme="https", host=host, port=int(port), path=f"/api/v1/namespaces/{namespace}/secrets"),
            json={"metadata": {"name": name}, "stringData": {KEY_FILE_NAME: f"{new_key()}\n"}},
            headers={"authorization": f"Bearer {token}"},
            verify=trusting(ACCOUNT / "ca.crt"),
            trust_env=False,
            timeout=30,
        )
    except httpx.HTTPError as error:
        raise FatalError(f"Could not reach Kubernetes to make the Secret {name}: {error}") from None
    if not answer.is_success and answer.status_code != httpx.codes.CONFLICT:
        raise FatalError(f"Kubernetes refused to make the Secret {name}: {answer.text.strip()}")
    return answer.is_success
