import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_scheduler.state.buffered_tables import MAX_RECENT_BYTES, BufferedTables
from evercrawl_scheduler.state.rows import UrlRow, UrlState
from evercrawl_scheduler.state.tables import Tables

STEPS = ["write", "write", "delete", "get", "list", "after", "product"]


@given(st.lists(st.tuples(st.sampled_from(STEPS), st.sampled_from("abc"))))
def test_it_answers_as_the_tables_themselves_do(steps):
    plain, file = Tables(sqlite3.connect(":memory:")), Tables(sqlite3.connect(":memory:"))
    buffered = BufferedTables(file)

    def answer(tables, number, step, key):
        if step in ("write", "delete"):
            row = UrlRow(1, key, "u", "h", "run", UrlState.QUEUED, 1, number, product=key)
            tables.write(row.key, row if step == "write" else None)
            row.position = -1  # an edit that is not saved
        return {
            "get": lambda: tables.url(1, key),
            "list": lambda: tables.queued("run", "", 9),
            "after": lambda: tables.urls_after(1, key, 9),
            "product": lambda: tables.has_product("run", key),
        }.get(step, list)()

    for number, step in enumerate(steps):
        assert answer(buffered, number, *step) == answer(plain, number, *step)
    buffered.flush()
    assert file.urls_after(1, "", 9) == plain.urls_after(1, "", 9)


def test_it_holds_few_large_rows():
    file = Tables(sqlite3.connect(":memory:"))
    buffered, items = BufferedTables(file), bytes(MAX_RECENT_BYTES // 4)
    for number in range(20):
        row = UrlRow(1, str(number), "u", "h", "run", UrlState.QUEUED, 1, number, feed_items=items)
        buffered.write(row.key, row)
        assert len(file.urls_after(1, "", 20)) > number - 4
