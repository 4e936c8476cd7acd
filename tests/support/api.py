"""Calls a running API."""

import httpx

from support.command import eventually


class Api(httpx.Client):
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/"
        super().__init__(base_url=f"{self.url}api/", trust_env=False, verify=False, timeout=60)

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def items(self, path, **query):
        """Those of every page."""
        page = self.read(path, **query)
        return page["items"] + (self.items(path, **query | {"cursor": page["next"]}) if page["next"] else [])

    def run(self, shop, **options):
        """Runs the shop's seed once more, and returns that run once it has ended."""
        count = len(self.items("runs", site=shop.site))
        entry = {"action": "run", "url": shop.url} if count else {"url": shop.url, "rate": 200} | options
        self.post("seeds", json=[entry]).raise_for_status()

        def ended():
            runs = sorted(self.items("runs", site=shop.site), key=lambda run: run["started_at"])
            return len(runs) > count and runs[-1]["state"] != "running" and runs[-1]

        return eventually(ended, pause=0.4)
