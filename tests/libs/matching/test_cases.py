"""The pairs in cases.txt, alone and among other products."""

import re
from pathlib import Path

import pytest

from bench.made_products import product
from evercrawl_matching.catalog import Catalog
from evercrawl_matching.decision import decide
from evercrawl_matching.items import Item
from evercrawl_matching.products import item_of
from evercrawl_matching.scoring.pair_features import LARGE_CATALOG

LINES = (Path(__file__).parent / "cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [re.split(r" ([=!?]) ", line) for line in LINES if line and not line.startswith("#")]
KNOWN_MISTAKE = pytest.mark.xfail(strict=True, reason="nothing in the names says that the difference counts")


def is_matched(catalog, offer):
    match = decide({"offer": catalog.shortlists([Item("offer", offer)])[0]}).get("offer")
    return bool(match and match.is_certain and match.product_id == "ours")


@pytest.mark.parametrize(
    ("ours", "sign", "theirs"),
    [pytest.param(*case, id=" ".join(case), marks=[KNOWN_MISTAKE] * (case[1] == "?")) for case in CASES],
)
def test_a_product_alone(ours, sign, theirs):
    assert is_matched(Catalog([Item("ours", ours)]), theirs) == (sign == "=")


def test_in_a_large_catalogue_the_words_are_trusted_more_but_few_pairs_go_wrong():
    others = [item_of(product(number)) for number in range(LARGE_CATALOG)]
    wrong = []
    for ours in dict.fromkeys(case[0] for case in CASES):
        catalog = Catalog([Item("ours", ours), *others])
        own = [case for case in CASES if case[0] == ours and case[1] != "?"]
        wrong += [" ".join(case) for case in own if is_matched(catalog, case[2]) != (case[1] == "=")]
    assert len(wrong) <= 3, "\n".join(wrong)
