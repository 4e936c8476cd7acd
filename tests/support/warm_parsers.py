"""Forks parsers from a process that has done their imports and read a page, which is most of their cost in a test.

The product starts a small stand-in, which hands its streams to a fork of this server. Each of the two ends with the
other, so to the product they are one process. The fork runs the real worker, with its real limits.
"""

import atexit
import fcntl
import gc
import importlib
import os
import select
import signal
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evercrawl_core.runtime.parsers import worker
from evercrawl_core.runtime.parsers.protocol import worker_command

_STAND_IN = """
import _socket, posix, sys
line = _socket.socket(_socket.AF_UNIX)
line.connect(sys.argv[1])
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
line.sendmsg([" ".join(sys.argv[2:]).encode()], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
line.recv(1)
posix._exit(1)
"""
_FIRST_PAGE = """<title>Mug</title><h1>Mug</h1><p class="price">8,50 €</p><button>Add to cart</button>
<script type="application/ld+json">{"@type": "Product", "sku": "A", "offers": {"price": "8.50"}}</script>"""


@cache
def parser_server():
    """Its address. It ends with this process."""
    atexit.register((folder := TemporaryDirectory()).cleanup)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := str(Path(folder.name, "parsers")))
        listener.listen()
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], start_new_session=True)
    atexit.register(server.communicate)
    return address


def use_parser_server(address):
    """For the rest of this process."""
    from evercrawl_core.runtime.parsers import call, pool

    def stand_in(*arguments, **options):
        real = worker_command(*arguments, **options)
        return [sys.executable, "-I", "-S", "-c", _STAND_IN, address, *real[real.index(worker.__name__) + 1 :]]

    pool.worker_command = call.worker_command = stand_in


def _serve(listener):
    for module in ("evercrawl._extract", "evercrawl.embedded.one_parse", "parsel"):
        importlib.import_module(module)
    _read_a_page()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as line:
            if not os.fork():
                try:
                    _parse_for(line)
                finally:
                    os._exit(0)


def _read_a_page():
    """The first one compiles the patterns, which costs as much as fifty pages."""
    from evercrawl_core.web.html_page import HtmlPage
    from evercrawl_extraction.extraction import read_page

    read_page(HtmlPage(_FIRST_PAGE.encode()), "http://127.0.0.1/p/mug")


def _parse_for(line):
    words, streams, *_ = socket.recv_fds(line, 4096, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.setsid()
    # The stand-in's end closes the line, and the signal for that ends this process.
    fcntl.fcntl(line, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(line, fcntl.F_SETFL, os.O_ASYNC)
    seconds, is_limited, *preload = words.decode().split()
    worker.main(int(seconds), is_limited == "1", preload)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
