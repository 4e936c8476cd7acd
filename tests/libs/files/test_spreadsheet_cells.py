"""Whatever a shop writes reaches a spreadsheet whole, and as text."""

import csv
import io
import json
import re
import tempfile

import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from evercrawl_files import xlsx_writer
from evercrawl_files.formats import Format, write_as

COLUMNS = ["name", "options", "price"]
texts = st.text('a1é=+-@ ,;|\t\r\n"\\', max_size=8)


def written(format, rows):
    with tempfile.TemporaryFile() as out:
        write_as(format, rows, out, COLUMNS)
        out.seek(0)
        return out.read()


def sheets_of(rows):
    book = openpyxl.load_workbook(io.BytesIO(written(Format.XLSX, rows)))
    return {sheet.title: list(sheet.values) for sheet in book}


@settings(max_examples=300)
@given(texts, st.dictionaries(texts, texts, min_size=1, max_size=2))
def test_csv_holds_no_formula_under_any_separator_and_loses_nothing(name, options):
    text = written(Format.CSV, [{"name": name, "options": options}]).decode("utf-8-sig")

    def cells(separator):
        return [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]

    assert not [cell for separator in ",;\t|" for cell in cells(separator) if re.match(r"\s*[=+\-@]", cell)]
    assert not [cell for cell in cells(" ") if re.match(r"=[^\s\",]", cell)]
    read_name, read_options, _ = cells(",")[len(COLUMNS) :]
    assert (read_name.replace("'", ""), json.loads(read_options)) == (name, options)


def test_csv_leaves_ordinary_text_alone_and_quotes_every_separator():
    names = ["Shirt - blue, +size", "1 + 1 = 2", "a;b", "a|b"]
    lines = written(Format.CSV, [{"name": name} for name in names]).decode().splitlines()
    assert lines[1:] == [f'"{name}",,' for name in names]


def test_a_workbook_keeps_what_xml_or_a_number_cannot_hold():
    names = ["a\0b\x1b\uffff", " a ", "_x0041_", "{=1+1}", "#N/A", "<r>a</r>", "https://a.example/"]
    rows = sheets_of([{"name": name, "price": "123456789012.123456"} for name in names])["Sheet1"][1:]
    assert [(unescape(name), price) for name, _, price in rows] == [(name, "123456789012.123456") for name in names]


def test_a_workbook_has_the_counts_of_a_run_as_numbers():
    out = io.BytesIO()
    write_as(Format.XLSX, [{"products": 4, "urls": 5}], out, ["products", "urls"])
    assert list(openpyxl.load_workbook(out).active.values)[1] == (4, 5)


def test_a_workbook_goes_on_past_its_limits_of_rows_and_of_text(monkeypatch):
    monkeypatch.setattr(xlsx_writer, "ROWS_PER_SHEET", 2)
    fitting, long = "a" * 32_767, "🫖" * 16_384
    sheets = sheets_of([{"name": name} for name in (fitting, "b", long)])

    assert [row[0] for row in sheets["Sheet1"]] == ["name", fitting, "b"]
    assert [row[0] for row in sheets["Sheet2"]] == ["name", "Too long for a cell: see row 1 of the sheet 'Long texts'"]
    ((cell, *parts),) = sheets["Long texts"]
    assert (cell, "".join(parts)) == ("Sheet2!A2", long)
