"""Runs the command's `main` in a new process that is forked from one with the imports done.

The tests make over a thousand calls, and imports are most of a call's time.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "evercrawl.cli.crawl_report",
        "evercrawl.operations.diagnosis.explanation",
        "evercrawl.files.seed_files",
        "evercrawl_store.cassandra",
    ]
)


def run_warm(arguments, folder, variables, input, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        for stream, content in zip(streams, (input or b"", b"", b""), strict=True):
            stream.write_bytes(content)
        child = _forks.Process(target=_main, args=(arguments, folder, variables, streams))
        child.start()
        try:
            child.join(seconds)
            assert child.exitcode is not None, f"{arguments} took over {seconds} s"
        finally:
            child.kill()
        return subprocess.CompletedProcess(arguments, child.exitcode, *(one.read_bytes() for one in streams[1:]))


def _main(arguments, folder, variables, streams):
    from evercrawl.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), number)
    sys.stdin, sys.argv = streams[0].open(), ["evercrawl", *arguments]
    main()
