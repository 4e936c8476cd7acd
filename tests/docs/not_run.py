"""What the pages show that is not run, why not, and what is checked instead. All else must run."""

import os
import re
import tomllib

from docs.command_line import mistake_in
from docs.pages import ROOT


def _text_of(*patterns):
    return "".join(file.read_text() for pattern in patterns for file in ROOT.glob(pattern))


def _check_install(words):
    extras = tomllib.loads(_text_of("pyproject.toml"))["project"]["optional-dependencies"]
    assert {extra for word in words[1:] for extra in word.split(",")} <= set(extras), f"no such extra: {words}"


def _check_script(words):
    assert os.access(ROOT / words[0], os.X_OK), f"no such script: {words}"
    if "-m" in words:
        assert f'"{words[words.index("-m") + 1]}: ' in _text_of("pyproject.toml"), f"no such marker: {words}"


def _check_fault_rig(words):
    _check_script(words)
    for word in words[1:]:
        assert word.isdigit() or word in _text_of("tests/faults/*.py"), f"the rig does not know {word}"


def _check_benchmark(words):
    assert (ROOT / words[1]).exists(), f"no such benchmark: {words}"


def _check_training(words):
    assert (ROOT / words[2] / "__main__.py").exists(), f"no such program: {words}"


def _check_deployment(words):
    manifests, statement = _text_of("k8s/**/*.yaml", "skaffold.yaml"), " ".join(words)
    for name in re.findall(r"(?:deployment/|statefulset/|service/|secret generic |get secret |-p )([\w-]+)", statement):
        assert re.search(rf"[nN]ame: {name}\b(?!-)", manifests), f"the manifests have no {name}"
    for folder in re.findall(r"-k (\S+)", statement):
        assert (ROOT / folder / "kustomization.yaml").exists(), f"no such overlay: {folder}"
    if "evercrawl" in words:
        assert not mistake_in(words[words.index("evercrawl") + 1 :]), statement


def _check_activation(words):
    assert "-m venv .venv" in _text_of("scripts/install"), words


# By how the statement starts.
STATEMENTS = {
    # The tests run in what these two have made.
    "scripts/install": _check_install,
    ". .venv/bin/activate": _check_activation,
    # These run the tests, or beside them.
    "scripts/test": _check_script,
    "scripts/lint": _check_script,
    ".ci/run": _check_script,
    # These take minutes, and both cores.
    "scripts/faults": _check_fault_rig,
    ".venv/bin/python bench/": _check_benchmark,
    ".venv/bin/python -m training ": _check_training,
    # These need a Kubernetes cluster with nodes. tests/deployment gives the manifests to a real API server.
    "skaffold ": _check_deployment,
    "kubectl ": _check_deployment,
}

# Pictures, and excerpts of what only a broken or a large installation prints. Each is known by the start of its
# block, and has the words that it must share with the source or the manifests.
ILLUSTRATIONS = {
    "in, from `frontier`": ["discovery", "scheduler-changelog", "requests"],
    "seeds\n": ["raw-extractor", "product-extractor", "url-filter", "price-changes"],
    "offers   ": ["matcher", "notifier", "notify-rules", "price-changes"],
    "the secret 'trade-login'": ["does not list the site"],
    "nodetool repair": ["evercrawl"],
    "https://shop.example/ complete\n  URLs: 600": ["feed gave", "with no request for their pages"],
    "lake/history/": ["history/", "date=", ".warc.gz"],
    "The product-extractor is 750 s": ["s behind on", "More replicas would help"],
    "ConsumerLagGrowing": ["ConsumerLagGrowing", "and not catching up"],
    "broker.session.timeout.ms": ["broker.session.timeout.ms", "broker.heartbeat.interval.ms", "request.timeout.ms"],
}


def check_illustration(code):
    phrases = next((words for start, words in ILLUSTRATIONS.items() if code.lstrip().startswith(start)), None)
    assert phrases, f"this block is neither run nor accounted for in {__name__}:\n{code}"
    source = _text_of("src/**/*.py", "libs/**/*.py", "services/**/*.py", "k8s/**/*.yaml")
    for phrase in phrases:
        assert phrase in code and phrase in source, f"{phrase!r} is gone from the page or from the source"
