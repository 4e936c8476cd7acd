"""The API, as `evercrawl serve` and as `evercrawl run api`."""

import json
import re
import signal
from operator import itemgetter

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error

from evercrawl.local_cluster.process import free_ports
from support.command import eventually
from support.shop import Reply, product_page

pytestmark = pytest.mark.filterwarnings("ignore:Do not use the `random` module")
by_offer = itemgetter("offer_id", "run_id")


def test_seeds_go_in_and_prices_come_out_in_pages_as_openapi_describes(mode, new_shop):
    shop, blocking = new_shop().stock(14), new_shop({"/": Reply("No", 403)})
    shop.routes["/p/0"] = product_page("007", "5", name="Café <b>crème</b>")
    with mode.serving() as api:
        answer = api.post("seeds", json=[{"url": blocking.url, "rate": 50}, {"url": shop.url, "rate": "fast"}])
        assert (answer.status_code, answer.json()["field"], answer.json()["accepted"]) == (422, "rate", 1)
        assert [entry["result"] for entry in answer.json()["entries"]] == ["accepted", "invalid"]
        first = api.run(shop, cookies={"login": "a-secret"})
        shop.routes["/p/0"] = product_page("007", "4", name="Café <b>crème</b>")
        second = api.run(shop)

        def items(path, **query):
            return api.items(path, site=shop.site, limit=3, **query)

        assert sorted(items("offers"), key=by_offer) == sorted(mode.export(shop), key=by_offer)
        assert api.items("runs", site=shop.url, limit=1) == [second, first] == mode.runs(shop)[::-1]
        assert (
            items("changes", order="oldest")
            == items("changes")[::-1]
            == mode.rows("changes", "--json", "--site", shop.site)
        )
        assert len(items("changes")) == 15
        assert items("changes", kind="price") == items("changes", since=second["started_at"]) == items("changes")[:1]
        assert first in api.items("runs", limit=50)
        if not hasattr(mode, "services"):  # where no other test's offers are
            assert api.items("offers", limit=4) == items("offers")
        (seed,) = items("seeds")
        assert (seed["url"], seed["cookies"]) == (shop.url, {"login": "***"})
        (offer,) = items("offers", q="CREME cafe")
        path = f"offers/{shop.site}/{offer['offer_id']}"
        assert (api.read(path), offer["price_evidence"]) == (
            offer | {"product_id": None},
            "json-ld, at head > script:nth-of-type(1) /offers/price",
        )
        assert [row["price"] for row in api.items(f"{path}/history", limit=1)] == ["4", "5"]
        page = eventually(lambda: (found := api.get(f"{path}/page")).is_success and found)
        assert (page.text, page.headers["content-type"]) == (shop.routes["/p/0"], "text/plain; charset=utf-8")

        eventually(lambda: [one["health"] for one in api.items("shops", site=blocking.site)] == ["failing"])
        shops = [one for one in api.items("shops", limit=50) if one["site"] in (shop.site, blocking.site)]
        assert [(one["health"], one["products"]) for one in shops] == [("failing", 0), ("healthy", 14)]
        assert "HTTP 403" in shops[0]["cause"]

        schema = schemathesis.openapi.from_dict(api.read(f"{api.url}openapi.json"))
        for template in (
            "seeds",
            "shops",
            "runs",
            "runs/{site}/{run_id}",
            "offers",
            "offers/{site}/{offer_id}/history",
            "changes",
        ):
            query = {} if "{site}" in template else {"site": shop.site}
            answer = api.get(template.format_map(offer), params=query).raise_for_status()
            schema[f"/api/{template}"]["GET"].validate_response(answer)
        fuzz(api, schema, 8 if hasattr(mode, "services") else 30)
    assert mode.server.exit_status == 0


def fuzz(api, schema, examples):
    for operation in (result.ok() for result in schema.get_all_operations()):
        modes = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
        @given(next(modes) | next(modes))
        def call(case):
            if case.method == "POST" and case.path.startswith("/api/seeds"):
                case.query = {"dry_run": "true"}  # or made-up hosts would be crawled
            if case.path.startswith("/api/notifications") and isinstance(case.body, dict):
                case.body["to"] = "nowhere"  # or notified
            case.call_and_validate(
                base_url=api.url, checks=[not_a_server_error], proxies={"http": None}, max_redirects=0, timeout=60
            )

        call()


def test_bad_input_names_its_field_and_nothing_is_accepted(machine):
    with machine.serving() as api:

        def refusal(answer):
            assert answer.json()["message"].startswith(answer.json()["field"])
            return answer.status_code, answer.json()["field"]

        for path, field in {
            "offers?limit=0": "limit",
            "offers?cursor=nonsense": "cursor",
            "offers?site=a%20b": "site",
            "changes?since=yesterday": "since",
            "changes?kind=colour": "kind",
            "changes?kind=price&kind=stock": "kind",
            "changes?since=2027-02-01&until=2027-01-01": "until",
            "offers?gtin=4006381333931": "gtin",
            "schedule?when=every+day+at+25:00": "when",
            "schedule?when=daily&timezone=Mars": "timezone",
        }.items():
            assert refusal(api.get(path)) == (422, field)
        assert refusal(api.get("offers/a.example/absent")) == (404, "offer_id")
        for path, operations in api.read(f"{api.url}openapi.json")["paths"].items():
            url = api.url + re.sub("{.*?}", "a", path[1:])
            for method, operation in operations.items():
                typo = api.request(method, url, params={"dryrun": "true"}, json={"url": "127.0.0.1:9"})
                assert refusal(typo) == (422, "dryrun")
                if ("site", "query") in map(itemgetter("name", "in"), operation.get("parameters", ())):
                    page = api.read(url, site="absent.example")
                    assert (page["items"], page["message"]) == ([], "site: absent.example has no seed and no run.")
        for body, status in {
            b"[{": 400,
            b"\xff\xff\xff": 400,
            b"[" * 100_000: 400,
            json.dumps([{"url": "127.0.0.1:9"}] * 10_001).encode(): 413,
            b" " * (10 * 2**20 + 1): 413,
        }.items():
            assert refusal(api.post("seeds", content=body)) == (status, "body")
        assert refusal(api.put("notifications/one", content=b" " * (2**20 + 1))) == (413, "body")
        for entry in (b'{"url": "\\ud800"}', b'{"url": ' + b"[" * 900 + b"]" * 900 + b"}", b"NaN"):
            assert api.post("seeds", content=entry).status_code == 422
        assert api.items("seeds") == []


def test_it_wants_its_token_and_no_other_origin_can_drive_it(mode):
    with mode.serving() as api:
        for headers in ({"origin": "https://evil.example"}, {"sec-fetch-site": "same-site"}, {"host": "evil.example"}):
            assert api.post("seeds", json=[], headers=headers).status_code == 403
        assert api.post("seeds", json=[], headers={"origin": api.url[:-1]}).status_code == 202
        assert "access-control-allow-origin" not in api.options("seeds").headers
    command = ("run", "api") if hasattr(mode, "services") else ("serve",)
    assert "Set EVERCRAWL_API_TOKEN" in mode(*command, "--host", "0.0.0.0", "--port", 0, status=1).stderr
    with mode.serving(EVERCRAWL_API_TOKEN="right") as api:
        statuses = [
            api.get("seeds", headers={"authorization": given}).status_code
            for given in ("", "Bearer wrong", "Bearer right")
        ]
        assert (statuses, api.get(f"{api.url}readyz").status_code) == ([401, 401, 200], 200)


def test_seeds_are_accepted_while_cassandra_is_down_and_are_in_kafka_by_then(cluster, new_shop):
    shop, (closed,) = new_shop().stock(1), free_ports(1, 25000)
    with cluster.serving(EVERCRAWL_CASSANDRA=f"127.0.0.1:{closed}") as api:
        assert (api.get("offers").status_code, "Cassandra" in api.get("runs").json()["message"]) == (503, True)
        assert api.post("seeds", json=[{"url": shop.url, "rate": 50}]).status_code == 202
        cluster.server.send(signal.SIGKILL)
    assert cluster.ended_runs(shop)[0]["state"] == "complete"


def test_serve_keeps_schedules_through_a_kill_and_takes_seeds_from_other_commands(machine, new_shop):
    shop, rendered = new_shop().stock(30), new_shop().stock(1)
    with machine.serving(EVERCRAWL_CHROMIUM="/absent") as api:
        assert "Handed to" in machine("seeds", "add", shop.url, "--rate", 10, "--cron", "every minute").stderr
        machine("seeds", "add", rendered.url, "--render", "--rate", 50)
        eventually(lambda: api.items("offers", site=shop.site))
        assert "in use" in machine("serve", "--port", 0, status=1).stderr
        machine.server.send(signal.SIGKILL)
    with machine.serving(EVERCRAWL_CHROMIUM="/absent") as api:
        ended = eventually(
            lambda: [run for run in api.items("runs", site=shop.site) if run["state"] != "running"][1:], 180, pause=1
        )
        assert (ended[0]["state"], len(machine.export(shop))) == ("complete", 30)
        (failed,) = eventually(lambda: api.items("shops", health="failing"), 180, pause=1)
        assert "apt install chromium" in failed["cause"]
