"""The package as users get it: outside the checkout, with no extras."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.command import json_lines, prices

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.untimed]


def call(*command, folder, status=0):
    result = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def from_a_wheel(source, folder):
    call(sys.executable, "-m", "build", "--outdir", folder / "dist", source, folder=folder)  # by way of the sdist
    return next((folder / "dist").glob("*.whl"))


def from_a_git_url(source, _folder):
    for command in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@t.example", "commit", "-m", "t"]):
        call("git", *command, folder=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module")
def executables(tmp_path_factory):
    """One environment, so that the dependencies are installed once."""
    venv.create(folder := tmp_path_factory.mktemp("venv"))
    return folder / "bin"


@pytest.mark.parametrize("package", [from_a_wheel, from_a_git_url])
def test_demo_and_crawl_work(package, executables, tmp_path, new_shop):
    if package is from_a_git_url and not shutil.which("git"):
        pytest.skip("git is not installed")
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    pip = (sys.executable, "-m", "pip", "--python", executables / "python")
    call(*pip, "uninstall", "--yes", "evercrawl", folder=tmp_path)
    call(*pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", package(source, tmp_path), folder=tmp_path)
    shutil.rmtree(source)
    shop, evercrawl = new_shop().stock(5), executables / "evercrawl"

    assert len(json_lines(call(evercrawl, "demo", folder=tmp_path).stdout)) == 8
    assert prices(json_lines(call(evercrawl, "crawl", shop.url, "--rate=50", folder=tmp_path).stdout)) == shop.prices
    assert "[parquet]" in call(evercrawl, "export", "-o", "x.parquet", folder=tmp_path, status=1).stderr
