"""`schemas/` and `topics/` are the one source of records and topics."""

import dataclasses
import enum
import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evercrawl
from evercrawl_core.contracts.bundled import TOPICS
from evercrawl_core.contracts.codec import Decoder, encode, schema_versions
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.kinds import record_kinds
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import BadRecordError
from evercrawl_scheduler.state import rows

ROOT = TOPICS.parent
KINDS = record_kinds() | vars(rows)
SCHEMAS = {(schema := json.loads(file.read_text()))["name"]: schema for file in schema_versions()[-1].iterdir()}
RECORDS = sorted(name for name, schema in SCHEMAS.items() if schema["type"] == "record")
st.register_type_strategy(int, st.integers(0, 2**31 - 1))
st.register_type_strategy(float, st.floats(allow_nan=False))
st.register_type_strategy(Decimal, st.decimals(0, 10**9, places=2))
st.register_type_strategy(datetime, st.integers(0, 2**32).map(lambda seconds: datetime.fromtimestamp(seconds, UTC)))


@pytest.mark.parametrize("name", sorted(SCHEMAS))
def test_a_schema_matches_its_class_and_documents_each_field(name):
    schema, kind = SCHEMAS[name], KINDS[name]
    assert schema["doc"]
    if issubclass(kind, enum.Enum):
        assert schema["symbols"] == list(kind)
        assert schema["default"] in schema["symbols"]
    else:
        assert [field["name"] for field in schema["fields"]] == [field.name for field in dataclasses.fields(kind)]
        assert all(field["doc"] for field in schema["fields"])


@pytest.mark.parametrize("name", RECORDS)
@settings(max_examples=15)
@given(data=st.data())
def test_a_record_comes_back_equal_and_cut_short_it_is_a_bad_record(name, data):
    record = data.draw(st.from_type(KINDS[name]))
    encoded = encode(record)
    assert Decoder().decode(encoded, KINDS[name]) == record
    with pytest.raises(BadRecordError):
        Decoder().decode(encoded[: data.draw(st.integers(10, len(encoded) - 1))], KINDS[name])


def test_each_topic_has_a_file_with_schemas_a_key_and_known_ends():
    assert {file.stem for file in TOPICS.iterdir()} == {*Topic, "kustomization"}
    for topic in Topic:
        spec = spec_of(topic)
        assert set(spec.schemas) <= set(RECORDS)
        assert set(spec.producers + spec.consumers) <= {*ServiceName, "users", "init", "every service"}
        if spec.key in ("site", "url"):
            assert all(hasattr(KINDS[name], spec.key) for name in spec.schemas)


def test_the_dead_letters_have_room_for_any_record():
    *others, largest = sorted((int(spec_of(topic).config["max.message.bytes"]), topic) for topic in Topic)
    assert largest[1] == Topic.DEAD_LETTERS
    assert largest[0] > others[-1][0]


def test_the_manual_lists_each_topic_as_its_file_has_it_and_each_final_outcome():
    architecture, runs = ((ROOT / "docs" / name).read_text() for name in ("architecture.md", "reference/runs.md"))
    for topic in Topic:
        spec = spec_of(topic)
        cells = (f"`{topic}`", spec.key, *map(", ".join, (spec.schemas, spec.producers, spec.consumers)))
        assert f"| {' | '.join(cells)} |" in architecture
    assert {outcome for outcome in Outcome if f"`{outcome}`" not in runs} <= {
        "unknown",
        "fetched",
        "not_now",
        "more_links",
    }


def test_the_public_names():
    assert evercrawl.__all__ == [
        "ConditionalPrice",
        "FetchedPage",
        "Offer",
        "Quantity",
        "UnitPrice",
        "extract",
        "match",
        "read_pages",
    ]
