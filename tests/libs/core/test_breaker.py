"""What tells a bad release from a bad shop, in a recrawl where most pages need no reading."""

import pytest

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.kafka.breaker import Breaker


def recrawl(failing_sites, others_are_trivial):
    breaker = Breaker("product-extractor", 20)
    for number in range(100):
        breaker.note_failure(Topic.PAGES, "a bug", f"shop-{number % failing_sites}")
        for _ in range(3):
            breaker.note_success(Topic.PAGES, is_trivial=others_are_trivial)


def test_unread_pages_excuse_one_shops_failures_and_only_read_ones_those_of_several():
    recrawl(1, others_are_trivial=True)
    recrawl(5, others_are_trivial=False)
    with pytest.raises(FatalError, match="nearly every record"):
        recrawl(2, others_are_trivial=True)
