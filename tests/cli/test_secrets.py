"""Private files, and the secrets that only fetchers have."""

import json
import os
import ssl

import pytest
import trustme

from evercrawl_core.contracts.records.requests import Access, Request, UrlKind
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.errors import SecretsError
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.named_secrets import NamedSecrets
from evercrawl_fetcher.sessions import Sessions
from support.command import prices
from support.modes import ALLOWED, Cluster
from support.shop import page, product_page, redirect


@pytest.fixture
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def readable_by_others(folder):
    return {file.name for file in folder.rglob("*") if file.is_file() and file.stat().st_mode & 0o077}


def test_the_database_is_private_from_the_start(machine, new_shop, usual_umask):
    shop = new_shop().stock(1)
    with machine.serving():
        machine("seeds", "add", shop.url, "--cookie", "session=hunter2", "--rate", 200)
        machine.await_runs(lambda runs: runs and runs[0]["state"] == "complete")
        assert (machine.folder / "evercrawl.db-wal").exists()
        assert readable_by_others(machine.folder) == {"serve.log", "evercrawl.db.lock"}


@pytest.mark.parametrize("command", ["export", "crawl --due"])
def test_any_command_makes_an_older_database_private(machine, release_1, usual_umask, command):
    machine("seeds", "add", "http://127.0.0.1:9/", "--cookie", "session=hunter2", "--db", "real.db", **release_1)
    machine("seeds", "pause", "http://127.0.0.1:9/", "--db", "real.db", **release_1)
    (machine.folder / "evercrawl.db").symlink_to("real.db")
    assert "real.db" in readable_by_others(machine.folder)
    machine(*command.split())
    assert readable_by_others(machine.folder) == {"real.db.lock"}


@pytest.mark.parametrize("kind", ["machine", pytest.param("own_cluster", marks=pytest.mark.servers)])
def test_a_named_secret_is_for_its_sites_only(request, kind, new_shop):
    mode = request.getfixturevalue(kind)
    shop, thief, unknown, nosy = (new_shop().stock(2) for _ in range(4))
    proxy = new_shop(otherwise=shop.as_by_proxy)
    file = mode.folder / "secrets.yaml"

    def write(session):
        file.write_text(
            f"trade:\n  Sites: {shop.site}, {unknown.site}\n  cookies: {{session: {session}, pin: 007}}\n"
            f"  proxy: {proxy.url.replace('//', '//ann:hunter2@')}\nbroken: [hunter2]\n"
        )

    write("hunter2")
    if isinstance(mode, Cluster):
        mode.start_all(partitions=1, but=["fetcher"]).services.start("fetcher", EVERCRAWL_SECRETS_FILE=str(file))
    else:
        mode.variables["EVERCRAWL_SECRETS_FILE"] = str(file)
    spying = {"url": shop.url, "secret": "trade", "proxy": nosy.url}
    assert "could read the named secret" in mode("seeds", "apply", "-", input=json.dumps(spying), status=1).stderr
    own = {"secret": "trade", "cookies": "region=sul"}
    runs = mode.run_seeds((shop, own), (thief, {"secret": "trade"}), (unknown, {"secret": "PATH"}))

    assert [(run["state"], list(run["counts"])) for run in runs[1:]] == [("failed", ["secrets_unreadable"])] * 2
    assert f"does not list the site {thief.site}" in runs[1]["reason"] and "no secret 'PATH'" in runs[2]["reason"]
    assert (prices(mode.export()), shop.hits + thief.hits + unknown.hits + nosy.hits) == (shop.prices, [])
    assert {hit.headers["cookie"] for hit in proxy.hits} == {"region=sul; pin=007; session=hunter2"}

    write("hunter2-renewed")
    mode.run_seed(shop, **own)
    assert proxy.hits[-1].headers["cookie"].endswith("session=hunter2-renewed")
    assert (len(mode.export()), len(mode.changes()), mode.seeds()[shop.url]["secret"]) == (2, 2, "trade")
    assert [one.name for one in mode.folder.rglob("*") if one.is_file() and b"hunter2" in one.read_bytes()] == [
        "secrets.yaml"
    ]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("a: {sites: shop.example, cookies: 'hunter2}", "not YAML at line 1"),
        ("- hunter2", "under its name"),
        ("[" * 5000, "not YAML"),
        ("a: {cookies: s=hunter2}", "must have sites"),
        ("a: {sites: shop.example, cokies: s=hunter2}", "and nothing else"),
        ("a: {sites: shop.example, cookies: hunter2}", "cookies: must be"),
        ("a:\n  sites: shop.example\n  proxies:\n", "proxies: is empty"),
        ("a: {sites: b2b.shop.example, cookies: s=hunter2}", "does not list the site shop.example"),
        ("a: {sites: example, cookies: s=hunter2}", "does not list the site"),
        ("a: {sites: shop.example, proxy: p.example}\na: {sites: shop.example, cookies: s=1}", "line 2 repeats"),
        ("a: {sites: '*', cookies: s=hunter2}", "does not list the site"),
    ],
    ids=lambda text: text[:40],
)
def test_a_wrong_file_of_secrets_is_explained_and_never_quoted(tmp_path, content, fault):
    (tmp_path / "secrets").write_text(content)
    with pytest.raises(SecretsError, match=fault) as error:
        NamedSecrets(tmp_path / "secrets").fill_in(Access(secret="a"), "https://shop.example/")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("site", ["shop.example", "WWW.Shop.example", "https://www.shop.example/"])
def test_a_file_of_secrets_as_people_save_it(tmp_path, encoding, site):
    text = f"# ours\r\na:\r\n  sites:\r\n    - {site}\r\n\r\n  Headers:\r\n    X-Key: no\r\n"
    (tmp_path / "secrets").write_bytes(text.encode(encoding))
    given = Access(headers={"x-key": "the seed's"}, secret="a")
    assert NamedSecrets(tmp_path / "secrets").fill_in(given, "https://b2b.shop.example/")[0].headers == {"x-key": "no"}


def test_an_https_seeds_secrets_never_travel_without_tls(machine, new_shop):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    shop = new_shop(tls=context)
    plain = new_shop({"/": product_page("A", "1"), "/map.xml": f"{shop.url}p"}, address=shop.site)
    authority.issue_cert(shop.site).configure_cert(context)
    authority.cert_pem.write_to_path(machine.folder / "ca.pem")
    shop.routes = {"/robots.txt": f"Sitemap: {plain.url}map.xml", "/": page(), "/p": product_page("A", "2")}
    shop.routes["/moved"] = redirect(plain.url)
    crawl = ("crawl", "--rate", 200, "--cookie", "session=hunter2", "--header", "X-Key: hunter2")
    machine(*crawl, shop.url, SSL_CERT_FILE=str(machine.folder / "ca.pem"))
    moved = machine(
        *crawl, f"{shop.url}moved", "--no-sitemaps", status=None, SSL_CERT_FILE=str(machine.folder / "ca.pem")
    )

    assert "secrets would go over a connection that is not encrypted" in moved.stderr
    assert (prices(machine.export()), "/map.xml" in plain.paths, "/" in plain.paths) == ({"A": "2"}, True, False)
    assert "hunter2" not in str([dict(hit.headers) for hit in plain.hits])


def test_an_old_link_is_requested_over_tls_and_a_neighbour_on_the_platform_gets_no_secret():
    access, url = Access(cookies={"s": "1"}, secret="a", needs_tls=True), "http://www.acme.platform.example/p?a=http:"
    request = Request(
        Ticket("platform.example", "r", "k", 1), url, ["acme.platform.example"], UrlKind.PAGE, 1, 0, access=access
    )
    session = Sessions().of(request, ["acme.platform.example"])
    assert session.secured(url) == "https://www.acme.platform.example/p?a=http:"
    others = (url, "https://other.platform.example/", "https://notacme.platform.example/")
    assert [session.cookies_for(one) for one in (session.secured(url), *others)] == [{"s": "1"}, {}, {}, {}]
    with pytest.raises(FetchError, match=r"does not list the site other\.platform"):
        session.secured(others[1])


def test_inspect_fetches_as_its_seed_would_or_not_at_all(mode, new_shop):
    shop = new_shop({"/": product_page("A", "15")})
    proxy = new_shop(otherwise=lambda hit: product_page("A", "10") if hit.path == shop.url else None)
    mode.run_seed(shop, proxy=proxy.url, cookies="session=hunter2")
    result = mode("inspect", shop.url, "--seed", shop.url, "--json", status=None, EVERCRAWL_ALLOW_NETWORKS=ALLOWED)
    if isinstance(mode, Cluster):
        assert (result.returncode, "nothing was fetched" in result.stderr) == (1, True)
    else:
        assert ('"10"' in result.stdout, proxy.hits[-1].headers["cookie"]) == (True, "session=hunter2")
    assert shop.hits == []
