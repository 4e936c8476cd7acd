"""Runs the `evercrawl` command as a user would."""

import json
import os
import signal
import subprocess
import time

from evercrawl.local_cluster.services import EVERCRAWL
from support.warm_start import can_start_warm, run_warm


def eventually(probe, seconds=90, pause=None):
    """The first true value of `probe`. By default, a slow one leaves as much time to the work that it waits for."""
    deadline = (asked_at := time.monotonic()) + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(min(max(time.monotonic() - asked_at, 0.2), 1) if pause is None else pause)
        asked_at = time.monotonic()
    return found


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def prices(offers):
    """By SKU. It fails on a doubled row, which a dict would hide."""
    by_sku = {offer["sku"]: offer["price"] for offer in offers}
    assert len(by_sku) == len(offers), "an offer is listed twice"
    return by_sku


class Command:
    def __init__(self, folder, variables=None):
        self.folder = folder
        self.variables = dict(variables or {})

    def __call__(self, *arguments, status=0, text=True, input=None, **variables):
        words, variables = list(map(str, arguments)), self.variables | variables
        given = input.encode() if isinstance(input, str) else input
        if can_start_warm(variables):
            result = run_warm(words, self.folder, os.environ | variables, given, 240)
        else:
            options = {"cwd": self.folder, "env": os.environ | variables, "input": given, "timeout": 240}
            result = subprocess.run([*EVERCRAWL, *words], capture_output=True, **options)
        if text:
            result.stdout, result.stderr = (
                one.decode().replace("\r\n", "\n") for one in (result.stdout, result.stderr)
            )
        assert status is None or result.returncode == status, result.stderr
        assert "Traceback" not in str(result.stderr), result.stderr
        return result

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        # A test run in a shell's background would hand down an ignored Ctrl-C.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        return subprocess.Popen(
            [*EVERCRAWL, *map(str, arguments)], cwd=self.folder, env=os.environ | self.variables, **options
        )

    def rows(self, *arguments):
        return json_lines(self(*arguments).stdout)

    def rows_of(self, shop, *arguments):
        """A shop that is not known yet has none, so a test can wait for its first."""
        result = self(*arguments, *(("--site", shop.site) if shop else ()), status=None)
        assert result.returncode == 0 or "has no seed and no run" in result.stderr, result.stderr
        return json_lines(result.stdout)

    def runs(self, shop=None):
        return self.rows_of(shop, "runs", "--json")

    def export(self, shop=None, *options):
        return self.rows_of(shop, "export", *options)

    def changes(self, shop=None, *options):
        return self.rows_of(shop, "changes", "--json", *options)

    def seeds(self):
        return {seed["id"]: seed for seed in self.rows("seeds", "list", "--json")}
