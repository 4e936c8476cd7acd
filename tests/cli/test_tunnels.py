"""Proxies that carry a TLS connection."""

import socket
import ssl
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme

from support.command import prices


class Tunnel(StreamRequestHandler):
    """Speaks CONNECT and SOCKS5, and leads every name to one shop."""

    def handle(self):
        if self.rfile.peek(1)[:1] == b"\x05":
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")
            name = self.rfile.read(self.rfile.read(5)[4]).decode()
            self.rfile.read(2)
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        else:
            name = self.rfile.readline().split()[1].decode().partition(":")[0]
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.server.names.add(name)
        with socket.create_connection(self.server.target) as shop:
            threading.Thread(target=pump, args=(shop, self.connection), daemon=True).start()
            pump(self.connection, shop)


def pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_shop_is_reached_through_a_tunnel_and_its_certificate_is_checked(machine, new_shop, scheme):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    shop = new_shop(tls=context).stock(3)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(machine.folder / "ca.pem")
    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads, proxy.names, proxy.target = True, set(), (shop.site, shop.port)
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        crawl = (
            "crawl",
            "https://localhost:9/",
            "--rate",
            10,
            "--proxy",
            f"{scheme}://127.0.0.1:{proxy.server_address[1]}",
        )
        assert "tls_error" in machine(*crawl, status=1).stderr
        machine(*crawl, SSL_CERT_FILE=str(machine.folder / "ca.pem"))
        proxy.shutdown()

    assert (prices(machine.export()), proxy.names) == (shop.prices, {"localhost"})
