"""Puts what is here in place of the shops, ports and ids that a page shows, and compares outputs."""

import os
import re
from collections import defaultdict
from urllib.parse import urlsplit

from evercrawl.local_cluster.process import free_ports
from support.shop import in_turn, page

_PORTS = ("8000", "8080", "9100")
_ID = r"\b(?:\d{8}T\d{6}Z-[0-9a-f]{14}|[0-9a-f]{24})\b"  # of a run, an offer or a change
_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+Z"
_DURATION = r"\d+\.\d s"
_DECOY = '<p class="price" style="font-size: 24px">€4.00</p><script>track({price: 4.00})</script>'


def _product(name, sku, price, decoy=""):
    box = f'<div id="buy">{decoy}<p class="amount">€{price}</p><p>Shipping: €3.90</p><button>Add to cart</button></div>'
    return f"<title>{name}</title><h1>{name}</h1><p>SKU: {sku}</p>{box}"


def _kitchen_shop():
    """The kettle gets cheaper after the first visit, the mug misleads the extractor, and the teapot has two codes."""
    products = {
        "/kettle": in_turn(*(_product("Steel kettle", "KET-1", price) for price in ("39.90", "34.90"))),
        "/mug": _product("Stoneware mug", "MUG-1", "12.50", decoy=_DECOY),
        "/teapot": _product("Glass teapot", "TEA-1", "24.00"),
        "/outlet/teapot": _product("Teapot, glass", "OUT-7", "24.00"),
    }
    return {"/": page(*products), "/prices": "A webhook's answer", **products}


class StandIns:
    def __init__(self, new_shop):
        self.shops = defaultdict(lambda: new_shop(_kitchen_shop()))
        own_range = 24000 + os.getpid() % 800 * 10  # tests in other processes look for free ports too
        self.ports = dict(zip(_PORTS, free_ports(len(_PORTS), own_range), strict=True))
        self.names = {"0.0.0.0": "127.0.0.1"}

    def put_into(self, text):
        text = re.sub(rf"\b({'|'.join(_PORTS)})\b", lambda port: str(self.ports[port[0]]), text)
        text = re.sub(r"https://([\w-]+\.example)/", lambda host: self.shops[host[1]].url, text)
        text = re.sub(r"[\w-]+\.example\b", lambda host: self.shops[host[0]].site, text)
        for shown, actual in self.names.items():
            text = text.replace(shown, actual)
        hosts = [urlsplit(url).hostname for url in re.findall(r"\w+://[^\s\"']+", text)]
        hosts += re.findall(r"[\w-]+\.(?:com|net|org|io)\b", text)
        assert all(host.startswith("127.") for host in hosts), (
            f"an example may name only *.example and loopback: {text}"
        )
        return text

    def missing_line(self, shown, printed):
        """The first shown line that was not printed in its turn. `…` stands for any text.

        Times may differ. So may ids, and later commands then get the id that was really printed.
        """
        lines = (" ".join(line.split()) for line in printed.splitlines())
        for wanted in (" ".join(line.split()) for line in self.put_into(shown).splitlines()):
            if wanted not in ("", "…"):
                match = next(filter(None, map(_pattern_of(wanted).fullmatch, lines)), None)
                if not match:
                    return wanted
                self.names.update(zip(re.findall(_ID, wanted), match.groups(), strict=True))
        return None


def _pattern_of(line):
    loose = {_ID: f"({_ID})", _TIME: _TIME, _DURATION: _DURATION, "…": ".*"}
    parts = re.split(f"({'|'.join(loose)})", line)
    return re.compile(
        "".join(next((to for one, to in loose.items() if re.fullmatch(one, part)), re.escape(part)) for part in parts)
    )
