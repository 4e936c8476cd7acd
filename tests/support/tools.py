"""The programs that tests need besides the servers, fetched into the cache with no root."""

import shutil
import subprocess
import sys
from pathlib import Path

from evercrawl.local_cluster.downloads import fetch_from_conda_forge, fetch_once
from evercrawl_fetcher.rendering.browser_pool import ON_THE_PATH

LAUNCHER = """#!/bin/sh
root=$(dirname "$0")/root
for folder in "$root"/usr/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu/pulseaudio "$root"/lib/*-linux-gnu; do
    LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH
exec "$root/usr/lib/chromium/chromium-headless-shell" "$@"
"""


def fetch_chromium():
    """The machine's, else Debian's, else Playwright's."""

    def fill(folder):
        unpack_packages(folder, "chromium-headless-shell", "chromium-common")
        (folder / "chromium").write_text(LAUNCHER)
        (folder / "chromium").chmod(0o755)

    if installed := next(filter(None, map(shutil.which, ON_THE_PATH)), None):
        return Path(installed)
    if "ID=debian" in Path("/etc/os-release").read_text().splitlines():
        return fetch_once("chromium-headless-shell", fill, print) / "chromium"
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path)


def fetch_prometheus():
    """The folder of `prometheus` and `promtool`. conda-forge's build lacks the second."""
    if shutil.which("prometheus") and (promtool := shutil.which("promtool")):
        return Path(promtool).parent
    assert shutil.which("apt-get"), "install prometheus and promtool"
    return fetch_once("prometheus", lambda folder: unpack_packages(folder, "prometheus"), print) / "root/usr/bin"


def fetch_kubernetes():
    """The folder of `kube-apiserver`, `kubectl`, `etcd` and `docker-compose`."""
    specs = ("kubernetes-server=1.34", "kubernetes-client=1.34", "etcd", "docker-compose")
    return fetch_from_conda_forge("kubernetes-1.34", specs, print) / "bin"


def fetch_minio():
    return fetch_from_conda_forge("minio", ("minio-server",), print) / "bin/minio"


def unpack_packages(folder, *packages):
    for name in ("lists", "archives"):
        (folder / name / "partial").mkdir(parents=True, exist_ok=True)
    apt = ["apt-get", "-qq", f"-oDir::State::lists={folder}/lists", f"-oDir::Cache={folder}", "-oDebug::NoLocking=1"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run(
        [*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *packages], check=True
    )
    for package in (folder / "archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, folder / "root"], check=True)
