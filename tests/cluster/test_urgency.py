from support.command import eventually


def test_a_watch_list_does_not_wait_behind_a_big_run_that_is_under_way(cluster, new_shop):
    shop = new_shop().stock(600, per_page=600)
    cluster.send_seeds({"url": shop.url, "rate": 10})
    eventually(lambda: len(shop.paths) > 150)  # by now it has seconds of work queued in the fetcher
    watched, before = [f"/p/{number}" for number in range(590, 600)], len(shop.paths)
    cluster.send_seeds({"watch": [shop.url + path[1:] for path in watched], "rate": 10})
    eventually(lambda: set(watched) <= set(shop.paths))
    cluster.send_seeds({"action": "remove", "url": shop.url})

    places = [shop.paths.index(path) for path in watched]
    assert min(places) - before < 70, "the queue is 100 long"
    assert max(places) - min(places) < 15
    assert shop.busiest() <= 10
