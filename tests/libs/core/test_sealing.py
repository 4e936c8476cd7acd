from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import SecretsError
from evercrawl_core.seeds.encryption import Keyring, ensure_key_file, new_key
from evercrawl_core.seeds.markets import exact_market, market_basis
from evercrawl_core.seeds.request_options import access_of, fingerprint_of
from evercrawl_core.seeds.sealing import as_listed, seal, unseal
from evercrawl_core.seeds.secrets import without_secrets

SECRET = st.text("abcXYZ019", min_size=1).map("hunter2{}".format)
PAIRS = st.dictionaries(st.sampled_from(["session", "currency", "X-Key"]), SECRET)
SEEDS = st.builds(
    Seed,
    url=st.just("https://www.shop.example/"),
    headers=PAIRS,
    cookies=PAIRS,
    proxies=st.lists(SECRET.map("http://ann:{}@proxy.example:8080".format), max_size=3),
    language=st.sampled_from([None, "de"]),
    market=st.sampled_from([None, "retail"]),
)
WITH_A_COOKIE = Seed("https://shop.example/", cookies={"session": "hunter2"})


@pytest.fixture(scope="module")
def keyring(tmp_path_factory):
    ensure_key_file(file := tmp_path_factory.mktemp("key") / "secrets.key")
    return Keyring(file)


@given(seed=SEEDS)
def test_a_sealed_seed_shows_no_secret_and_means_the_same(keyring, seed):
    hidden, sealed = seal(seed, keyring)
    assert b"hunter2" not in encode(hidden) + (encode(sealed) if sealed else b"")
    assert unseal(access_of(hidden, sealed), "shop.example", keyring) == access_of(seed)
    assert as_listed(hidden, sealed) == without_secrets(seed)
    assert all(trait(hidden, sealed) == trait(seed) for trait in (fingerprint_of, exact_market, market_basis))
    assert seal(seed, keyring) == (hidden, sealed)


def test_secrets_open_for_their_own_site_only_and_only_whole(keyring):
    access = access_of(*seal(WITH_A_COOKIE, keyring))
    cut, dropped = replace(access, sealed=access.sealed[:-1]), replace(access, sealed=None)
    for changed, site in ((access, "thief.example"), (cut, "shop.example"), (dropped, "shop.example")):
        with pytest.raises(SecretsError):
            unseal(changed, site, keyring)


def test_a_new_first_key_encrypts_while_the_old_one_still_decrypts(tmp_path):
    file = tmp_path / "new/secrets.key"
    assert (ensure_key_file(file), ensure_key_file(file), file.stat().st_mode & 0o777) == (True, False, 0o600)
    keyring, old, new = Keyring(file), file.read_text(), new_key()
    before = keyring.encrypt(b"a", "s")
    file.write_text(f"{new}\r\n\r\n{old}")
    after = keyring.encrypt(b"a", "s")
    assert (keyring.decrypt(before, "s"), after != before) == (b"a", True)
    file.write_text(new)
    assert keyring.decrypt(after, "s") == b"a"
    with pytest.raises(SecretsError, match="a key that EVERCRAWL_KEY_FILE lacks"):
        keyring.decrypt(before, "s")


@pytest.mark.parametrize("content", ["", "password", "é"])
def test_a_file_that_holds_no_key_is_named(tmp_path, content):
    (tmp_path / "key").write_text(content)
    with pytest.raises(SecretsError, match="is not a key file"):
        seal(WITH_A_COOKIE, Keyring(tmp_path / "key"))


def test_init_says_where_it_cannot_make_the_key(machine):
    (machine.folder / "file").touch()
    servers = {"EVERCRAWL_KAFKA": "127.0.0.1:9", "EVERCRAWL_CASSANDRA": "127.0.0.1:9"}
    assert "Cannot make the key" in machine("init", status=1, EVERCRAWL_KEY_FILE="file/key", **servers).stderr
