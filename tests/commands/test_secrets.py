"""Private files, and the secrets that only fetchers have."""

import json
import os

import pytest

from evercrawl_core.errors import SecretsError
from evercrawl_core.records import Access
from evercrawl_fetcher.named_secrets import NamedSecrets
from support.command import prices
from support.modes import Cluster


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
    proxy = new_shop(otherwise=lambda hit: shop.routes.get(hit.path.removeprefix(shop.url[:-1])))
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
        ("a: {sites: b2b.shop.example, cookies: s=hunter2}", "must be a whole site, such as shop.example"),
        ("a: {sites: '*', cookies: s=hunter2}", "does not list the site"),
    ],
    ids=lambda text: text[:40],
)
def test_a_wrong_file_of_secrets_is_explained_and_never_quoted(tmp_path, content, fault):
    (tmp_path / "secrets").write_text(content)
    with pytest.raises(SecretsError, match=fault) as error:
        NamedSecrets(tmp_path / "secrets").fill_in(Access(secret="a"), "shop.example")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("site", ["shop.example", "WWW.Shop.example", "https://www.shop.example/"])
def test_a_file_of_secrets_as_people_save_it(tmp_path, encoding, site):
    text = f"# ours\r\na:\r\n  sites:\r\n    - {site}\r\n\r\n  Headers:\r\n    X-Key: no\r\n"
    (tmp_path / "secrets").write_bytes(text.encode(encoding))
    given = Access(headers={"x-key": "the seed's"}, secret="a")
    assert NamedSecrets(tmp_path / "secrets").fill_in(given, "shop.example").headers == {"x-key": "no"}
