from urllib.parse import urlsplit

from evercrawl_core.contracts.packing import unpack
from evercrawl_core.web.urls import absolute_url
from support.shop import Reply, page

OF_THE_RUN = ("run_id", "fetched_at")


def test_real_pages_give_the_same_offers_in_both_modes_and_come_back_whole(real_pages, cluster, machine, new_shop):
    shop = new_shop()
    bodies = {}
    for number, label in enumerate(real_pages):
        url = absolute_url(f"{urlsplit(label['url']).path or '/'}?page_number={number}", shop.url)
        bodies[url] = label["body"]
        shop.routes["/" + url.removeprefix(shop.url)] = Reply(label["body"])
    # The pages' own links lead nowhere on this host.
    rules = "".join(f"Allow: /*?page_number={number}$\n" for number in range(len(bodies)))
    shop.routes |= {"/": page(*bodies), "/robots.txt": f"User-agent: *\nDisallow: /\nAllow: /$\n{rules}"}

    found = []
    for mode in (machine, cluster):
        (run,) = mode.crawl(shop)
        assert run["state"] == "complete"
        found.append({row["offer_id"]: row | dict.fromkeys(OF_THE_RUN) for row in mode.export(shop)})

    assert len(bodies) == 149
    assert found[0] == found[1]
    assert len({offer["url"] for offer in found[0].values() if offer["price"]}) >= 70
    cluster.await_the_writer()
    store = cluster.store
    assert [
        url
        for url, body in bodies.items()
        if unpack(store.pages.packed_body(store.pages.get(run["run_id"], url)["digest"])) != body
    ] == []
    largest = max(bodies, key=lambda url: len(bodies[url]))
    assert cluster("pages", "get", run["run_id"], largest, text=False).stdout == bodies[largest]
