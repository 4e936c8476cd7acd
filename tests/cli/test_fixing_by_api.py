"""A wrong price is traced, and fixed with a rule, through the API alone."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from evercrawl_core.runtime.settings import Settings
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from evercrawl_store.tables import JOBS
from support.command import eventually
from support.markup import ld, product, shop_page
from support.shop import page

RULE = {"field": "price", "rule": "i.pay"}


def misleading(sku, price):
    return shop_page("<p>🙂 9,00 €</p>", ld(product("9.00", sku=sku)), below=f'<i class="pay">{price}&nbsp;€</i>')


def marked(api, path):
    source = api.read(f"{path}/source")
    units = source["text"].encode("utf-16-le")
    return tuple(units[2 * start : 2 * end].decode("utf-16-le") for start, end in _around(source))


def _around(source):
    return (source["start"] - 9, source["start"]), (source["start"], source["end"])


def ended(api, site, job):
    return eventually(lambda: (found := api.read(f"reextract/{site}/{job}"))["state"] != "running" and found)


def test_a_rule_is_tried_and_saved_and_corrects_the_history(mode, new_shop):
    shop = new_shop({"/": page("/a", "/b"), "/a": misleading("A", "1.207,50"), "/b": misleading("B", "5")})
    with mode.serving() as api, ThreadPoolExecutor() as pool:
        run = api.run(shop, scheduler="@yearly", cookies={"login": "a-secret"}, rules={"name": "h1"}, max_pages=9)
        (before,) = api.items("seeds", site=shop.site)
        (offer,) = (one for one in mode.export(shop) if one["sku"] == "A")
        path = f"offers/{shop.site}/{offer['offer_id']}"
        eventually(
            lambda: all(api.get(f"offers/{shop.site}/{o['offer_id']}/page").is_success for o in mode.export(shop))
        )
        assert marked(api, path) == ('price": "', "9.00")

        trial = api.read(f"{path}/trial", **RULE)
        assert (trial["is_matched"], trial["seed_id"], trial["offers"][0]["price"]) == (True, run["seed"], "1207.50")
        missed = api.read(f"{path}/trial", rule="#none")
        assert not missed["is_matched"] and "it matches nothing" in missed["message"]
        for bad in ({"rule": "div[["}, {"rule": "b", "field": "colour"}):
            assert (
                api.get(f"{path}/trial", params=bad).status_code
                == api.put(f"{path}/rule", params=bad).status_code
                == 422
            )

        assert api.put(f"{path}/rule", params=RULE).json() == {"seed_id": run["seed"]}
        (after,) = api.items("seeds", site=shop.site)
        assert {name for name in after if after[name] != before[name]} == {"rules", "fingerprint", "applied"}
        assert after["rules"] == {"name": "h1", "price": "i.pay"}

        def start(dry_run=False):
            return api.post(f"reextract/{shop.site}", params={"dry_run": dry_run}).json()["job"]

        assert ended(api, shop.site, start(dry_run=True))["counts"]["corrected"] == 2
        assert api.read(path)["price"] == "9.00"
        (job,) = set(pool.map(start, [False] * 3))
        done = ended(api, shop.site, job)
        assert (done["state"], done["counts"]["pages"], done["counts"]["corrected"]) == ("done", 3, 2)
        assert (api.read(path)["price"], marked(api, path)) == ("1207.50", ('ss="pay">', "1.207,50"))
        assert ended(api, shop.site, start())["counts"]["corrected"] == 0

        api.put(f"{path}/rule", params=RULE | {"rule": ""}).raise_for_status()
        (restored,) = api.items("seeds", site=shop.site)
        assert restored | {"applied": 0} == before | {"applied": 0}  # its fingerprint covers the cookie's value
        assert api.get(f"reextract/{shop.site}/99").status_code == api.post("reextract/no.example").status_code == 404


def test_a_job_whose_server_died_says_so_and_can_be_started_again(machine, new_shop):
    machine.crawl(shop := new_shop().stock(1))
    queue = f"reextract {shop.site}"
    with closing(file := SqliteBackend(machine.folder / "evercrawl.db", create=False)):
        asyncio.run(Store(file, Settings()).jobs.claim(queue, 1, {"state": "running", "counts": {}, "rules": "other"}))
        file.commit()
        with machine.serving() as api:
            asyncio.run(Store(file, Settings()).jobs.renew_lease(queue, 1))
            file.commit()
            assert api.post(f"reextract/{shop.site}").status_code == 409

            asyncio.run(file.delete(JOBS, (f"lease {queue}",), 2**62))  # as if it had expired
            file.commit()
            assert "The server stopped before it was done" in ended(api, shop.site, 1)["message"]
            assert ended(api, shop.site, api.post(f"reextract/{shop.site}").json()["job"])["state"] == "done"
