import pytest

from evercrawl_core.runtime.caches import DiskCache, MemoryCache


@pytest.mark.parametrize("cache", [MemoryCache(25, len), DiskCache(25)], ids=["memory", "disk"])
def test_a_cache_keeps_the_newest_that_fit(cache):
    for name in "aabbcd":
        cache.put(name, name.encode() * 10)
    assert [cache.get(name) for name in "abcd"] == [None, None, b"c" * 10, b"d" * 10]
