"""Passes TCP between loopback ports, until it is cut: then packets vanish, as on a broken network."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, routes):
        """`routes` are pairs of the port to reach and the port to listen on."""
        self.is_whole = threading.Event()
        self.is_whole.set()
        self._listeners = [socket.create_server(("127.0.0.1", port)) for _, port in routes]
        for listener, (target, _) in zip(self._listeners, routes, strict=True):
            threading.Thread(target=self._accept, args=(listener, target), daemon=True).start()

    def close(self):
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()

    def _accept(self, listener, target):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                try:
                    server = socket.create_connection(("127.0.0.1", target))
                except OSError:
                    client.close()
                    continue
                for source, sink in ((client, server), (server, client)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                self.is_whole.wait()
                sink.sendall(data)
        self.is_whole.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        source.close()
