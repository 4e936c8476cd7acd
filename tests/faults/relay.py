"""Passes TCP between loopback ports, until it is cut: then packets vanish, as on a broken network."""

import socket
import threading
from contextlib import suppress

from evercrawl.local_cluster.servers import Servers


class RelayedServers(Servers):
    """Each broker also listens behind a relay, whose port it advertises."""

    def __init__(self, programs, folder, routes):
        super().__init__(programs, folder, len(routes), short_lived=True)
        self._routes = routes

    def kafka_settings(self, node, *ports):
        settings, (behind, advertised) = super().kafka_settings(node, *ports), self._routes[node]
        return settings | {
            "listeners": f"{settings['listeners']},RELAYED://127.0.0.1:{behind}",
            "advertised.listeners": f"{settings['listeners']},RELAYED://127.0.0.1:{advertised}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,RELAYED:PLAINTEXT",
        }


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
                for end in (client, server):  # before any pump can close one, which would end this loop
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for source, sink in ((client, server), (server, client)):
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
