"""A Chromium for the tests: the machine's, else Debian's unpacked into the cache, else Playwright's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

LAUNCHER = """#!/bin/sh
root=$(dirname "$0")/root
for folder in "$root"/usr/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu/pulseaudio "$root"/lib/*-linux-gnu; do
    LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH
exec "$root/usr/lib/chromium/chromium" "$@"
"""


def fetch_chromium(say):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evercrawl" / "chromium"
    if installed := shutil.which("chromium"):
        return Path(installed)
    if (cache / "chromium").exists():
        return cache / "chromium"
    say("Fetching Chromium")
    if "ID=debian" in Path("/etc/os-release").read_text().splitlines():
        return unpack_debian_packages(cache)
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path)


def unpack_debian_packages(cache):
    """Needs no root, and changes nothing outside the cache."""
    for name in ("lists", "archives"):
        (cache / name / "partial").mkdir(parents=True, exist_ok=True)
    apt = [
        "apt-get",
        "-qq",
        "-o",
        f"Dir::State::lists={cache}/lists",
        "-o",
        f"Dir::Cache={cache}",
        "-o",
        "Debug::NoLocking=1",
    ]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run(
        [*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", "chromium", "chromium-common"],
        check=True,
    )
    for package in (cache / "archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, cache / "root"], check=True)
    (cache / "chromium").write_text(LAUNCHER)
    (cache / "chromium").chmod(0o755)
    return cache / "chromium"
