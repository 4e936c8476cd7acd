"""Runs the command's `main` in a new process that is forked from one with the imports done.

The tests start thousands of commands and replicas, and imports are most of what those cost. `Command.start`, the fault
rig and the tests of `evercrawl cluster` start theirs cold, as users do.
"""

import multiprocessing.forkserver
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

from evercrawl.local_cluster.process import Process
from evercrawl.local_cluster.services import EVERCRAWL
from support.warm_parsers import parser_server, use_parser_server

_forks = multiprocessing.get_context("forkserver")
# With these, PYTHONPATH names a folder with a sitecustomize.py that works just as well after the imports.
_OF_LATE_PATCHES = {"CLOCK_DAYS_AHEAD", "SABOTAGE", "SABOTAGE_SWITCH"}


@cache
def _start_the_fork_server():
    _forks.set_forkserver_preload(["support.preloaded"])
    with patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        multiprocessing.forkserver.ensure_running()


def can_start_warm(variables):
    """Any other variable may be one that an import reads."""
    others = {name for name in variables if not name.startswith("EVERCRAWL_")}
    if others & _OF_LATE_PATCHES and os.pathsep not in variables["PYTHONPATH"]:
        others -= {"PYTHONPATH", *_OF_LATE_PATCHES}
    return not others


def run_warm(arguments, folder, variables, input, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(input or b"")
        child = _Fork(arguments, folder, variables, streams)
        try:
            status = child.wait(seconds)
        finally:
            child.kill()
        return subprocess.CompletedProcess(arguments, status, *(one.read_bytes() for one in streams[1:]))


class WarmProcess(Process):
    def __init__(self, name, command, folder, variables):
        self._is_warm = can_start_warm(variables)
        super().__init__(name, command, folder, variables)

    def start(self):
        if not self._is_warm:
            super().start()
            return
        self.log.touch()
        streams = [Path(os.devnull), self.log, self.log]
        self._child = _Fork(self._command[len(EVERCRAWL) :], self.log.parent, self._variables, streams)


class _Fork:
    """What the tests use of `subprocess.Popen`."""

    def __init__(self, arguments, folder, variables, streams):
        self._arguments = arguments
        _start_the_fork_server()
        self._child = _forks.Process(target=_main, args=(arguments, folder, variables, streams, parser_server()))
        self._child.start()
        self.pid = self._child.pid

    def poll(self):
        return self._child.exitcode

    def wait(self, seconds=None):
        self._child.join(seconds)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self._arguments, seconds)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _main(arguments, folder, variables, streams, parsers):
    assert "support.preloaded" in sys.modules, "the fork server passes over a failed import in silence"
    from evercrawl.cli import main

    os.setsid()
    threading.Thread(target=_end_with_the_tests, daemon=True).start()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    if _OF_LATE_PATCHES & variables.keys():  # its parsers start cold, and so get the patches too
        sys.orig_argv = [*EVERCRAWL, *arguments]
        patches = Path(variables["PYTHONPATH"], "sitecustomize.py")
        exec(compile(patches.read_text(), patches, "exec"), {})
    else:
        use_parser_server(parsers)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.stdin, sys.argv = streams[0].open(), ["evercrawl", *arguments]
    main()


def _end_with_the_tests():
    multiprocessing.parent_process().join()
    os._exit(1)
