"""`evercrawl.extract` on labelled real pages."""

from evercrawl import extract
from support.accuracy import answer_of, scores, without_markup

# Each leaves room for about one more mistake than the figures in docs/figures.md.
FLOORS = {
    "price F1, zyte": 0.965,
    "price F1, modern": 0.95,
    "SKU F1": 0.79,
    "out-of-stock F1": 0.92,
    "price F1, markup removed": 0.95,
}


def test_the_scores_on_real_pages_keep_their_floors(real_pages):
    def answers(edit):
        return [answer_of(extract(edit(label["body"].decode()), label["url"])) for label in real_pages]

    found = scores(real_pages, answers(str), answers(without_markup))
    assert {name: found[name] for name, floor in FLOORS.items() if float(found[name]) < floor} == {}
    assert found["offers on not-product"] == "0 of 33"
