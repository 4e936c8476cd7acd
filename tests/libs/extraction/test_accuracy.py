"""`evercrawl.extract` on labelled real pages. The shipped weights have seen them, so it is a guard, not a measure."""

from evercrawl import extract
from training.real_pages import labelled_pages, without_markup
from training.scores import answer_of, scores


def test_the_scores_on_real_pages_keep_their_floors(outside_data):
    pages = labelled_pages(outside_data("product-pages"))
    whole, bare = (
        scores([(page, answer_of(extract(edit(page.html), page.url))) for page in pages])
        for edit in (str, without_markup)
    )

    assert whole["price F1"] >= 0.97
    assert whole["SKU F1"] >= 0.9
    assert whole["out-of-stock F1"] >= 0.92
    assert whole["offers on other pages"] == 0
    assert bare["price F1"] >= 0.95
