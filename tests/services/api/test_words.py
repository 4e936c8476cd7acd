"""What a search finds, and the order of names."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_api.index.words import SYMBOLS, gram_query, grams, query_words, searchable, sortable


def finds(query, text):
    """Where the words occur, the full-text index must find them too."""
    words, stored = query_words(query), searchable(text)
    is_found = bool(words) and all(word in stored for word in words)
    if is_found and gram_query(words):
        db = sqlite3.connect(":memory:")
        db.execute(f"""CREATE VIRTUAL TABLE t USING fts5(x, detail=none, tokenize="ascii tokenchars '{SYMBOLS}'")""")
        db.execute("INSERT INTO t VALUES (?)", [grams(stored)])
        assert db.execute("SELECT 1 FROM t WHERE t MATCH ?", [gram_query(words)]).fetchone()
    return is_found


@pytest.mark.parametrize(
    ("query", "text", "is_found"),
    [
        ("ket001", "KET-001", True),
        ("KET-001", "ket 001", True),
        ("ket 001", "KET.001", True),
        ("KET-001", "Kettle 2001", False),
        ("lodz", "Łódź", True),
        ("ŁÓDŹ", "Lodz mug", True),
        ("ガラス", "耐熱ガラスポット", True),
        ("ｶﾞﾗｽ", "ガラス", True),
        ("ガラス", "カラスの置物", False),
        ("カラス", "耐熱ガラスポット", False),
        ("茶", "抹茶碗", True),
        ("kocher", "Wasserkocher", True),
        ("strasse", "Straße", True),
        ("istanbul", "İSTANBUL", True),
        ("smorrebrod", "Smørrebrød", True),
        ("loreal", "L’Oréal", True),
        ("coca-cola", "Coca Cola", True),
        ("1,5l", "Jug 1.5 L", True),
        ("c++", "Learn C++", True),
        ("c++", "Learn C", False),
        ("elk", "Steel kettle", False),
        ("कम", "काम", False),
        ("---", "a-b", False),
    ],
)
def test_it_folds_case_accents_and_punctuation_but_no_letter_into_another(query, text, is_found):
    assert finds(query, text) == is_found


@given(st.text(max_size=30), st.integers(0, 30), st.integers(1, 8))
def test_the_index_never_hides_what_a_scan_would_find(text, start, length):
    finds(text[start : start + length], text)
    assert finds(text, text) == bool(query_words(text))


def test_names_sort_as_people_count():
    names = ["Äpfel", "apron", "Mug 2", "mug 010", "Mug 11", "“Zebra”"]
    assert sorted(names[3:] + names[:3], key=sortable) == names
