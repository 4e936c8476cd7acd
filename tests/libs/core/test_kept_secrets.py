from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.errors import SecretsError
from evercrawl_core.seeds.kept_secrets import with_kept_secrets
from evercrawl_core.seeds.request_options import access_of, fingerprint_of
from evercrawl_core.seeds.sealing import unseal
from evercrawl_core.seeds.secrets import without_secrets
from evercrawl_core.seeds.validation import InvalidSeedError, parse_seed

SHOP = "https://shop.example/"
_pairs = st.dictionaries(st.sampled_from(["a", "b", "X-Key"]), st.text("xy*", max_size=2))
_proxy = st.builds("http://{}{}.example".format, st.sampled_from(["", "ann:1@", "bob:2@"]), st.sampled_from("pq"))
_seeds = st.fixed_dictionaries(
    {"url": st.just(SHOP), "headers": _pairs, "cookies": _pairs, "proxies": st.lists(_proxy)}
)
STORED = parse_seed(
    {"url": SHOP, "cookies": "a=1", "headers": "X-Key: 2", "proxies": "ann:3@p.example bob:4@p.example"}
)


@given(_seeds.map(parse_seed), _pairs, st.sets(st.sampled_from("ab")))
def test_what_is_sent_back_hidden_keeps_its_value(stored, retyped, removed):
    listed = parse_seed(to_plain(without_secrets(stored)))
    assert fingerprint_of(with_kept_secrets(listed, stored)) == fingerprint_of(stored)

    def edited(seed):
        return replace(seed, cookies={name: one for name, one in seed.cookies.items() if name not in removed} | retyped)

    assert with_kept_secrets(edited(listed), stored) == edited(stored)


@pytest.mark.parametrize(
    ("entry", "kept"),
    [
        ({"headers": "x-key: ***", "url": "https://www.shop.example/en"}, {"headers": {"x-key": "2"}}),
        ({"proxies": "bob:***@p.example"}, {"proxies": ["http://bob:4@p.example"]}),
        ({"proxies": "q.example ***@p.example"}, {"proxies": ["http://q.example", *STORED.proxies]}),
        ({"cookies": "A=***"}, None),
        ({"cookies": "X-Key=***"}, None),
        ({"cookies": "a=***", "url": "https://other.example/"}, None),
        ({"cookies": "a=***", "url": "http://shop.example/"}, None),
        ({"proxies": "***@p.example", "url": "https://other.example/"}, None),
        ({"proxies": "***@q.example"}, None),
        ({"proxies": "***@p.example:81"}, None),
        ({"proxies": "eve:***@p.example"}, None),
    ],
)
def test_a_secret_is_kept_only_for_where_it_went_before(entry, kept):
    seed = parse_seed({"url": SHOP} | entry)
    if kept:
        assert with_kept_secrets(seed, STORED) == replace(seed, **kept)
    else:
        with pytest.raises(InvalidSeedError, match="type it again"):
            with_kept_secrets(seed, STORED)
    with pytest.raises(SecretsError):
        unseal(access_of(seed), "shop.example", None)
