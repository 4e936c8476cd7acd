"""A user needs one file to read or write a record."""

import io
import json
import runpy
from datetime import UTC, datetime
from pathlib import Path

import fastavro
import pytest

from evercrawl_core.contracts.codec import HEADER_BYTES, encode
from evercrawl_core.contracts.records.price_changes import Change, ChangeKind
from evercrawl_core.contracts.topics import Topic, spec_of

script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/schemas"))


def alone(record):
    return json.loads((script["FOLDER"] / f"evercrawl.{record}.avsc").read_text())


@pytest.mark.parametrize("record", script["OF_USERS"])
def test_a_schema_parses_alone_and_has_todays_types(record):
    fastavro.parse_schema(alone(record), {})
    assert alone(record) == script["inlined"](f"evercrawl.{record}", set()), "run scripts/schemas"


def test_all_that_users_are_meant_to_consume_is_among_them():
    read = {name for topic in Topic if "users" in spec_of(topic).consumers for name in spec_of(topic).schemas}
    assert "Change" in read and read <= set(script["OF_USERS"])


def test_a_change_is_read_with_its_file_and_no_code_of_ours():
    change = Change(
        id="1",
        kind=ChangeKind.NEW,
        at=datetime.now(UTC),
        site="s",
        market=None,
        offer_id="o",
        run_id="r",
        url=None,
        name=None,
        sku=None,
        options={},
        old=None,
        new=None,
    )
    assert fastavro.schemaless_reader(io.BytesIO(encode(change)[HEADER_BYTES:]), alone("Change"))["kind"] == "new"
