"""A reader's shell: it runs one statement after another, and keeps its folder and its variables."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from docs.command_line import mistake_in
from docs.not_run import STATEMENTS
from evercrawl.local_cluster.process import Process, is_listening, stop_all
from evercrawl.local_cluster.services import EVERCRAWL
from support.command import Command
from support.modes import ALLOWED

_PLAIN_COMMAND = re.compile(r"evercrawl [^|<>$&;]*")
_UNTIL_CTRL_C = re.compile(r"evercrawl (serve|run |demo --open|changes .*--follow)")
# The `evercrawl` and `python` of these tests, a browser that opens nothing, and no proxy for curl.
_SURROUNDINGS = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "BROWSER": "true", "no_proxy": "*"}


class Terminal:
    def __init__(self, folder, stand_ins, cluster=None):
        self.folder = folder
        self.variables = {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED}
        self.cluster = cluster
        self._stand_ins = stand_ins
        self._background = []

    def close(self):
        stop_all(self._background, 20)

    def run(self, statement, *, is_watched=False):
        """Returns what it printed. Where someone watches, `crawl` gets a terminal, and so prints a table."""
        words = [] if "<<" in statement else shlex.split(statement.replace("\\\n", ""), comments=True)
        command = " ".join(words)
        if check := next((check for start, check in STATEMENTS.items() if command.startswith(start)), None):
            check(words)
            return ""
        if command.startswith("evercrawl cluster"):
            return self._hand_out_the_cluster(words)
        if _UNTIL_CTRL_C.match(command):
            return self._stop(self.start(words))
        if command.endswith(" &"):
            self._start(["bash", "-c", f"exec {statement.removesuffix('&')}"], lambda _: self._listens("8000"))
            return ""
        if not _PLAIN_COMMAND.fullmatch(command):
            return self._in_bash(statement)
        # Stand-ins need no sparing. The tutorial's own shop keeps its pace: its server dates a file by the second.
        if words[1] == "crawl" and any(shop.url in words for shop in self._stand_ins.shops.values()):
            words += ["--rate", "100"]
        if words[1] == "crawl" and is_watched:
            return self._on_a_screen(shlex.join(words))
        result = Command(self.folder, self.variables)(*words[1:])
        return result.stdout + result.stderr

    def run_python(self, code, is_enough):
        """A program that reads pages never ends, and is stopped once it has printed enough."""
        if "read_pages" not in code:
            return self._in_bash(f"python - <<'END'\n{code}END")
        reader = self._start([sys.executable, "-c", code], is_enough)
        stop_all([reader], 20)
        return reader.log.read_text()

    def start(self, words):
        """A command that goes on until Ctrl-C."""
        if words[1] == "serve" and "--port" not in words:
            words = [*words, "--port", str(self._stand_ins.ports["8080"])]
        signs = {"run": lambda _: self._listens("9100"), "changes": lambda printed: "cursor" in printed}
        return self._start([*EVERCRAWL, *words[1:]], signs.get(words[1], lambda printed: "Ctrl-C" in printed))

    def _start(self, command, is_ready):
        process = Process(f"job-{len(self._background)}", command, self.folder, _SURROUNDINGS | self.variables)
        self._background.append(process)
        process.await_ready(lambda: is_ready(process.log.read_text()))
        return process

    def _stop(self, process):
        assert process.exit_status is None, process.log.read_text()
        stop_all([process], 20)
        assert "Traceback" not in process.log.read_text(), process.log.read_text()
        return process.log.read_text()

    def _listens(self, shown_port):
        return is_listening("127.0.0.1", self._stand_ins.ports[shown_port])

    def _hand_out_the_cluster(self, words):
        """The test's cluster stands in for a new one. tests/cluster/test_local_cluster.py runs the command itself."""
        assert not mistake_in(words[1:]), words
        assert self.cluster, "this page needs a cluster: add it to CLUSTER_PAGES"
        (folder := self.folder / ".evercrawl/cluster").mkdir(parents=True)
        exports = (f"export {name}={shlex.quote(value)}\n" for name, value in self.cluster.variables.items())
        (folder / "env").write_text("".join(exports))
        return ""

    def _in_bash(self, statement, stdout=subprocess.PIPE):
        state = self.folder / ".variables"
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f'{statement}\nenv -0 > "$0"', state],
            cwd=self.folder,
            env=os.environ | _SURROUNDINGS | self.variables,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"{statement}\n{result.stderr}"
        variables = dict(line.split("=", 1) for line in state.read_text().split("\0") if line)
        self.folder = Path(variables["PWD"])
        self.variables = {name: value for name, value in variables.items() if name.startswith("EVERCRAWL_")}
        return f"{result.stdout or ''}\n{result.stderr}"

    def _on_a_screen(self, statement):
        screen, output = pty.openpty()
        with os.fdopen(screen) as lines:
            with os.fdopen(output, "w") as stdout:
                said = self._in_bash(statement, stdout)
            shown = []
            with suppress(OSError):  # that is how a closed terminal ends
                shown.extend(lines)
        return "".join(shown) + said
