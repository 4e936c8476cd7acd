import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.web.urls import absolute_url, host_of, site_of, url_key

words = st.text("abcXYZ019", min_size=1, max_size=5)


@given(st.dictionaries(words, words), st.randoms(use_true_random=False))
def test_order_and_tracking_do_not_change_a_key_and_any_other_parameter_does(parameters, random):
    def key(parts):
        return url_key(absolute_url("https://Shop.example:443/p?" + "&".join(parts)))

    parts = [f"{name}={value}" for name, value in parameters.items()]
    assert key(random.sample([*parts, "utm_source=x", "gclid=1"], len(parts) + 2)) == key(parts)
    assert key([*parts, "variant=1"]) != key(parts)


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("https://WWW.Shop.co.uk/a", "shop.co.uk", "shop.co.uk"),
        ("https://eu.shop.com:8443", "eu.shop.com:8443", "shop.com"),
        ("http://127.0.1.2/", "127.0.1.2", "127.0.1.2"),
        ("http://[::1]:81/", "[::1]:81", "::1"),
        ("http://intranet/", "intranet", "intranet"),
        ("https://café.fr", "xn--caf-dma.fr", "xn--caf-dma.fr"),
    ],
)
def test_host_and_site(url, host, site):
    assert (host_of(absolute_url(url)), site_of(absolute_url(url))) == (host, site)
