"""Every URL gets one outcome, and a run claims no more than it did."""

import gzip
import random
import socket
import ssl

import brotli
import pytest

from support.authorities import AS_IN_PYTHON_3_13, plain_authority
from support.command import prices
from support.shop import Reply, in_turn, page, product_page, redirect, with_index


def test_dead_links_files_and_other_sites_leave_a_run_complete(machine, new_shop):
    other = new_shop().stock(1)
    routes = {
        "/p": product_page("A", "8.50", other.url, "/photo.JPG?v=2", "mailto:a@b.example", "http://[your-site/x"),
        "/gone": Reply(status=410),
        "/bad": Reply(status=400),
        "/feed": Reply("{}", headers={"Content-Type": "application/json"}),
        "/picture": Reply(b"\x89PNG", headers={"Content-Type": "image/png"}),
        "/out": redirect(other.url),
    }
    (run,) = machine.crawl(new_shop(with_index(routes)))

    assert (run["state"], run["reason"]) == ("complete", None)
    assert run["counts"] == dict(product=1, no_product=1, not_found=1, http_error=1, not_html=2, off_site=1)
    assert run["dropped_links"] == {"off_site": 1, "file": 1, "invalid": 1}
    assert other.hits == []


def test_a_page_that_may_hide_a_product_makes_the_run_partial_and_is_named(machine, new_shop):
    routes = {
        "/forbidden": Reply(status=403),
        "/loop": redirect("/loop"),
        "/bomb": Reply(gzip.compress(b" " * 17 * 2**20), headers={"Content-Encoding": "gzip"}),
        "/huge": Reply(b" " * 25 * 10**6),
        "/coded": Reply("x", headers={"Content-Encoding": "compress"}),
    }
    shop = new_shop(with_index(routes))
    (run,) = machine.crawl(shop)

    assert run["state"] == "partial"
    assert run["counts"] == dict(no_product=1, blocked=1, redirect_loop=1, too_large=2, bad_encoding=1)
    assert f"{shop.url}forbidden failed: {shop.site}:{shop.port} refused the request (HTTP 403)" in run["reason"]
    assert "Content-Encoding 'compress' was not asked for" in run["reason"]


def test_many_odd_statuses_make_a_first_run_partial_and_a_few_do_not(machine, new_shop):
    many, few = new_shop().stock(20), new_shop().stock(20)
    many.routes |= {f"/p/{number}": Reply(status=406) for number in range(18)}
    few.routes |= {f"/p/{number}": Reply(status=400) for number in range(3)}
    refused, whole = machine.crawl(many, few)

    assert (refused["state"], refused["causes"]) == ("partial", ["http_errors"])
    assert refused["reason"].startswith("18 URLs failed, such as") and "HTTP 406" in refused["reason"]
    assert (whole["state"], whole["causes"]) == ("complete", [])


def test_a_run_that_stops_before_a_retry_names_the_failure(machine, new_shop):
    throttling, down = new_shop({"/": Reply(status=429, headers={"Retry-After": 600})}), new_shop()
    down.close()
    machine("crawl", throttling.url, down.url, "--rate", 200, "--max-seconds", 3, status=1)
    runs = {run["url"]: run for run in machine.runs()}

    assert (runs[throttling.url]["state"], runs[down.url]["state"]) == ("blocked", "failed")
    assert runs[throttling.url]["causes"] == ["budget_spent", "retries_left", "blocked"]
    assert "asks for fewer requests (HTTP 429)" in runs[throttling.url]["reason"]
    assert f"the last try of {down.url} failed: could not connect" in runs[down.url]["reason"]


@pytest.mark.slow
def test_failures_are_retried_and_one_that_lasts_keeps_its_outcome(mode, new_shop):
    shop = new_shop().stock(4)
    shop.routes["/p/0"] = in_turn(Reply(status=500), Reply(status=502), shop.routes["/p/0"])
    shop.routes["/p/1"] = in_turn(Reply(hang_up=True), shop.routes["/p/1"])
    shop.routes["/p/2"] = Reply(status=500)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = new_shop()
        down.url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        run, failed = mode.crawl(shop, down)

    assert (run["state"], run["counts"]) == ("partial", {"product": 3, "no_product": 2, "server_error": 1})
    assert [shop.paths.count(f"/p/{number}") for number in range(4)] == [3, 2, 4, 1]
    assert (failed["state"], failed["counts"]) == ("failed", {"unreachable": 1})
    assert "could not connect" in failed["reason"]


def test_a_seed_that_gives_no_page_says_why(machine, new_shop):
    moved_to = new_shop()
    shops = [new_shop({"/": reply}) for reply in (Reply(status=403), Reply(status=404), redirect(moved_to.url))]
    blocked, missing, moved = machine.crawl(*shops)

    assert [run["state"] for run in (blocked, missing, moved)] == ["blocked", "failed", "failed"]
    assert "HTTP 404" in missing["reason"]
    assert f"redirects to {moved_to.url}" in moved["reason"]
    assert moved_to.hits == []


def test_spellings_of_one_page_are_fetched_once_and_other_pages_as_written(machine, new_shop):
    links = ["/p/1", "/p/1?utm_source=x", "/p/1#top", "/p/%31", "/p/aB3x", "/p/Ab3X", "/index.php?/p/mug&print"]
    shop = new_shop({"/": page(*links, "/c?id=4&currency=BRL&region=sul", "/old")})
    shop.routes |= {"/old": redirect("/new", 301), "/new": product_page("A", "3", "/new", "/new?gclid=1")}
    machine.crawl(shop)

    expected = ["/", "/p/1", *links[4:], "/c?id=4&currency=BRL&region=sul", "/old", "/new"]
    assert sorted(shop.paths) == sorted(expected)
    assert [offer["url"] for offer in machine.export(shop)] == [shop.url + "new"]


def test_bodies_are_inflated_decoded_and_stored_as_sent(mode, new_shop):
    noise = random.Random(1).randbytes(3 * 2**20).hex().encode()
    bodies = {
        "/gzip": product_page("gzip", "1").encode(),
        "/br": product_page("br", "2").encode(),
        "/latin": product_page("latin", "3", name="Pão").encode("latin-1"),
        "/marked": product_page("marked", "4", name="Pão").encode("utf-8-sig"),
        "/broken": product_page("broken", "6", name="Pão de mel").encode().replace(b"\xa3", b""),
        "/big": product_page("big", "5").encode() + noise,
    }
    latin = {"Content-Type": "text/html; charset=ISO-8859-1"}
    routes = {path: Reply(body, headers=latin) for path, body in bodies.items()}
    routes["/gzip"] = Reply(gzip.compress(bodies["/gzip"]), headers={"Content-Encoding": "gzip"})
    routes["/broken"] = Reply(bodies["/broken"])
    routes["/br"] = Reply(brotli.compress(bodies["/br"]), headers={"Content-Encoding": "br"})
    shop = new_shop(with_index(routes))
    (run,) = mode.crawl(shop)

    names = {offer["sku"]: offer["name"] for offer in mode.export(shop)}
    assert (len(names), names["latin"], names["marked"], names["broken"]) == (6, "Pão", "Pão", "P\ufffdo de mel")
    for path in ("/gzip", "/marked", "/big"):
        assert mode("pages", "get", run["run_id"], shop.url + path[1:], text=False).stdout == bodies[path]
    assert len(mode.rows("pages", "list", run["run_id"])) == 7
    assert "no stored page" in mode("pages", "get", run["run_id"], shop.url + "other", status=1).stderr


def test_a_gzip_that_looks_whole_at_its_ends_is_still_checked(machine, new_shop):
    whole = gzip.compress(product_page("A", "1").encode() + random.Random(1).randbytes(2000).hex().encode())
    bodies = {
        "/lying": gzip.compress(b" " * 40 * 2**20)[:-4] + (10**6).to_bytes(4, "little"),
        "/corrupt": whole[:1000] + bytes(20) + whole[1020:],
    }
    shop = new_shop(
        with_index({path: Reply(body, headers={"Content-Encoding": "gzip"}) for path, body in bodies.items()})
    )
    (run,) = machine.crawl(shop)

    assert (run["state"], run["counts"]) == ("partial", dict(no_product=1, too_large=1, bad_encoding=1))
    assert machine.export(shop) == []


def test_a_body_that_is_gzipped_anew_is_stored_once(machine, new_shop):
    body = product_page("A", "1").encode() + b" " * 1000
    replies = (Reply(gzip.compress(body, mtime=moment), headers={"Content-Encoding": "gzip"}) for moment in (1, 2))
    shop = new_shop({"/": in_turn(*replies)})
    runs = machine.crawl(shop) + machine.crawl(shop)

    (first,), (second,) = (machine.rows("pages", "list", run["run_id"]) for run in runs)
    assert first["digest"] == second["digest"]
    assert machine("pages", "get", runs[1]["run_id"], shop.url, text=False).stdout == body


def test_a_page_budget_ends_the_run_partial_and_known_products_go_first_next_time(machine, new_shop):
    shop = new_shop().stock(20)
    (first,) = machine.crawl(shop, max_pages=7)
    known = {path for path in shop.paths if path.startswith("/p/")}

    assert (first["state"], first["reason"]) == ("partial", "its budget of 7 pages is spent")
    assert first["counts"] == {"no_product": 2, "product": 5, "skipped": 15}
    assert len(shop.paths) == 7

    machine.crawl(shop, max_pages=6)
    assert set(shop.paths[7:]) == {"/", *known}


def test_a_time_budget_ends_the_run_partial(mode, new_shop):
    shop = new_shop().stock(500)
    mode("seeds", "add", shop.url, "--rate", 4, "--max-seconds", 10)
    (run,) = mode.run_due_seeds(shop)

    assert (run["state"], run["reason"]) == ("partial", "its time budget of 10 s is spent")
    assert len(shop.paths) <= 41
    assert run["counts"]["skipped"] > 0


def test_a_new_price_joins_the_history_and_a_sale_that_ends_is_cleared(machine, new_shop):
    shop = new_shop().stock(1)
    shop.set_price(0, "10", regular="15")
    runs = machine.crawl(shop)
    shop.set_price(0, "12")
    runs += machine.crawl(shop)

    history = {row["run_id"]: (row["price"], row["regular_price"]) for row in machine.export(shop, "--history")}
    assert [history[run["run_id"]] for run in runs] == [("10", "15"), ("12", None)]
    assert [(row["price"], row["regular_price"]) for row in machine.export(shop)] == [("12", None)]


def test_tls_is_verified(machine, new_shop, tmp_path):
    authority, context = plain_authority("shops"), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.77").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    shop = new_shop(address="127.0.0.77", tls=context).stock(3)

    (untrusted,) = machine.crawl(shop)
    assert (untrusted["state"], untrusted["counts"], shop.hits) == ("failed", {"tls_error": 1}, [])

    machine.variables |= AS_IN_PYTHON_3_13 | {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
    machine.crawl(shop)
    assert prices(machine.export()) == shop.prices
