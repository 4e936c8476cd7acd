"""Earlier releases, from the project's history."""

import os
import subprocess
from functools import cache
from io import BytesIO
from pathlib import Path

import fastavro

from evercrawl_core.contracts.codec import MARKER, current_schema, read_schema, schema_versions
from evercrawl_core.contracts.plain import to_plain

FORMAT_1 = "9c4c650"
NEW_FIELDS = {"image": None, "quantity": None}  # of an exported offer that it stored


def format_1(folder):
    """Unpacks it there. Gives the variables that make the command that of format 1."""
    folder.mkdir(exist_ok=True)
    archive = subprocess.run(
        ["git", "archive", FORMAT_1], cwd=Path(__file__).parents[2], capture_output=True, check=True
    )
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return {"PYTHONPATH": os.pathsep.join(map(str, [folder / "src", *(folder / "services").iterdir()]))}


def in_format_1(record):
    """Encodes the fields that it had then, under the names that they had."""
    name, fields, buffer = type(record).__name__, to_plain(record), BytesIO()
    for field in current_schema(name).parsed["fields"]:
        fields |= dict.fromkeys(field.get("aliases", ()), fields[field["name"]])
    schema = _schema_1(name)
    fastavro.schemaless_writer(buffer, schema.parsed, fields)
    return MARKER + schema.fingerprint + buffer.getvalue()


@cache
def _schema_1(name):
    return read_schema(schema_versions()[0] / f"evercrawl.{name}.avsc")
