"""A seed file gives the seeds that its author meant, or a message. No row is misread or dropped without a word."""

import csv
import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.validation import parse_entry
from evercrawl_files.seed_files import parse_seed_file

A, B = "https://a.example/", "https://b.example/"
SHEET = "xl/worksheets/sheet1.xml"


def workbook(edit=lambda book: None, **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(file)
    return file.getvalue()


def with_sheet(change):
    """A workbook of two seeds, with its sheet's XML changed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(Shops=[["url"], [A], [B]]))) as old, zipfile.ZipFile(file, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if name == SHEET else old.read(name))
    return file.getvalue()


def urls(content):
    """With the message in place of each invalid entry."""
    entries = parse_seed_file(content.encode() if isinstance(content, str) else content, pytest.fail)
    return [entry.command.url if isinstance(entry.command, Seed) else str(entry.command) for entry in entries]


def test_a_name_that_starts_like_a_comment_is_a_seed_and_a_row_with_no_header_gets_a_message(machine):
    machine("seeds", "apply", "-", input=f"name,url\n#1 Coffee,{A}\n# the rest is to come\n")
    result = machine("seeds", "apply", "-", input=f"{B},Acme\n", status=1)
    assert "line 1: url: " in result.stderr and "needs a header" in result.stderr
    assert [seed["url"] for seed in machine.seeds().values()] == [A]


def test_a_workbook_gives_the_seeds_of_its_csv_from_every_sheet_that_shows(machine):
    def edit(book):
        book["Old"].sheet_state = "hidden"
        book["Spain"]["C3"].number_format = "000"

    spain = [
        ["Our shops"],
        ["Name", "URL", "ID", "Rate", "Max pages", "Sitemaps"],
        ["#1 Café", A, 7, 1.125, 1200, False],
    ]
    sheets = {"Notes": [["Ask Ana", "https://wiki.example/"]], "Spain": spain, "Old": [["url"], ["old.example"]]}
    (machine.folder / "shops.xlsx").write_bytes(workbook(edit, **sheets, Italy=[[], [None, "url"], [None, B]]))
    told = machine("seeds", "apply", "shops.xlsx").stderr
    assert "Old is hidden" in told and "Notes has no column called url" in told

    as_csv = f"url,id,rate,max_pages,sitemaps,name\n{A},007,1.1250,1200,false,#1 Café\n{B}\n"
    assert machine("seeds", "apply", "-", "--dry-run", input=as_csv).stdout.count("unchanged") == 2
    assert len(machine.seeds()) == 2


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (f"url,name\n#{A},off for now\n# a note, with a comma\n{B},#2", [B]),
        (f"name;url\n#2 Beans;{A}\n# a note; and more\n#todo", [A]),
        (f"url,rate,max_pages\n{A},1,2\nmax_pages,url\n3,{B}", [A, B]),
        (f"url,ignore_params\n{A},url", [A]),
        (f'url,notes,Notes\n{A},"two\nlines"\n{B},"Best" coffee', [A, B]),
        (f"{A},,\n,,\n;{B}\n# {A},old", [A, B]),
        (
            f'"{A}red,blue"\n{A}kettle,p12.html\n{A}?c=a,b&page=2',
            [f"{A}red,blue", f"{A}kettle,p12.html", f"{A}?c=a,b&page=2"],
        ),
        (f"{A}?colour=red,blue\n{B}", [f"{A}?colour=red,blue", B]),
        (workbook(Shops=[["# ours"], [A], [], [None, B]]), [A, B]),
        (with_sheet(lambda xml: xml.replace('"A1:A3"', '"A1:A2"')), [A, B]),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_what_is_clear_is_read(content, wanted):
    assert urls(content) == wanted


@pytest.mark.parametrize(
    ("content", "words"),
    [
        *((f"{A}{path}{mark}Acme", "needs a header") for mark in ",;|\t " for path in ("", "shop", "?lang=en")),
        *((line, "needs a header") for line in ("Acme,a.example", f'"{A}","Acme"', f"#1 Coffee,{A}", f"url,id\n{A};a")),
        (f"{A},{B}", "one URL"),
        (f'url,id\n"{A}\n{B}",both', "is not one URL"),
        ('url,id\n"a.example,b.example",both', "is not one URL"),
        (f"{A}\nurl", "above the header"),
        ("name,url\n#1 Coffee,", "url: is missing"),
        ("name,url\n#Beans,a-example", "may be a name or a comment"),
        ("url,name\n#N/A,Acme", "url: is the error #N/A"),
        (workbook(Shops=[[A, "Acme"]]), "needs a header"),
        (workbook(Shops=[["url", "id"], [A, "#REF!"]]), "id: is the error #REF!"),
        (workbook(Shops=[["url", "id", "notes"], [A, date(2027, 1, 2), date(2027, 1, 2)]]), "id: is a date"),
        (workbook(Shops=[["url", "max_pages"], [A, "=10*10"]]), "max_pages: is a formula with no result"),
        (workbook(Shops=[["url", "max_pages"], [A, 1.234]]), "must be a whole number"),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_what_is_in_doubt_is_invalid(content, words):
    (message,) = urls(content)
    assert words in message


def test_a_formula_gives_its_result():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "url")
        sheet.write_formula(1, 0, '="https://"&"a.example/"', None, A)
    assert urls(file.getvalue()) == [A]


def rows_of(xml):
    return lambda sheet: sheet.replace("</sheetData>", f"{xml}</sheetData>")


REFUSED = {
    "not closed": lambda: f'url,name\n{A},"Acme\n{B},Beta\n'.encode(),
    'the key "url" twice': lambda: f'{{"url": "{A}", "url": "{B}"}}'.encode(),
    "not valid JSON": lambda: f'// ours\n{{"watch": [\n"{A}",\n"{B}"\n]}}'.encode(),
    "seems to be YAML": lambda: f"seeds:\n  - url: {A}\n    schedule: daily\n".encode(),
    "is not text": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0",
    "cannot be read as xlsx: File is not a zip": lambda: workbook(Shops=[["url"]])[:-30],
    "unpacks to over 64 MiB": lambda: with_sheet(rows_of(" " * 2**26)),
    "too many cells": lambda: with_sheet(rows_of(f"<row>{'<c/>' * 200_000}</row>")),
    "over 2,000,000 cells": lambda: with_sheet(rows_of('<row><c r="XFD9"/></row>' * 123)),
    "too many merged": lambda: with_sheet(
        lambda xml: xml.replace("</sheetData>", '</sheetData><mergeCells><mergeCell ref="B1:B999999"/></mergeCells>')
    ),
    "declares XML entities": lambda: with_sheet(
        lambda xml: '<!DOCTYPE a [<!ENTITY a "a">]>' + re.sub(r"<\?.*?>", "", xml)
    ),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_broken_or_huge_file_is_refused_whole(words):
    with pytest.raises(FatalError, match=words):
        urls(REFUSED[words]())


@settings(max_examples=40)
@given(
    st.permutations(["name", "url", "market"]),
    st.sampled_from(",;\t|"),
    st.lists(st.from_regex('(#1 a|[1aé,;|"])[#1aé ,;|"]{0,4}|', fullmatch=True), min_size=1, max_size=3),
)
def test_any_table_gives_a_seed_for_each_row_as_csv_and_as_xlsx(columns, separator, names):
    seeds = [{"name": name, "url": f"{A}{number},a", "market": name} for number, name in enumerate(names)]
    rows = [columns, *([seed[column] for column in columns] for seed in seeds)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    for content in (text.getvalue().encode(), workbook(Shops=rows)):
        assert [entry.command for entry in parse_seed_file(content, pytest.fail)] == list(map(parse_entry, seeds))
