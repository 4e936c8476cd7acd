"""`seeds apply` reads cells as people type them, or names what is in doubt."""

import csv
import io
import json

import openpyxl
import xlsxwriter

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.seeds.validation import parse_entry

A, B, C = "https://a.example/", "https://b.example/", "https://c.example/"


def apply_cells(machine, cells, status=0):
    """A row for each field and text. Gives the stored seeds by row, and the lines of the output."""
    fields = list(dict.fromkeys(field for field, _ in cells))
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(["url", "id", *fields])))
    writer.writeheader()
    writer.writerows({"url": A, "id": row} | {field: cell} for row, (field, cell) in enumerate(cells))
    told = machine("seeds", "apply", "-", input=text.getvalue(), status=status).stderr
    return machine.seeds(), [line for line in told.splitlines() if ", line " in line]


def urls(machine):
    return sorted(seed["url"] for seed in machine.seeds().values())


def test_a_cell_that_is_clear_gives_what_was_meant(machine):
    pages, two = [f"{A}p/1", f"{A}p/2"], ["/cart", "/blog"]
    marks = (", ", ",", ";", " ; ", ",\n", " | ", "，", "、")
    cases = [
        *(("watch", mark.join(pages), pages) for mark in (*marks, "|", "\u200b ")),
        ("watch", "a.example/p/1,a.example/p/2,", pages),
        ("watch", f"{A}red,blue;x=1", [f"{A}red,blue;x=1"]),
        ("watch", json.dumps([f"{A}a,"]), [f"{A}a,"]),
        *((field, mark.join(two), two) for mark in marks for field in ("allow", "deny", "follow", "render")),
        *(("deny", one, [one]) for one in (r"/p/\d{1,3}", "a[,;]/b", r"a\,b", "(a,/b|c)", ";jsessionid", ",", r"a\|")),
        ("deny", r"/p/\d{2,}, /cart,", [r"/p/\d{2,}", "/cart"]),
        ("deny", '[ "a,b", "-", "/c;/d" ]', ["a,b", "-", "/c;/d"]),
        *(("render", word, [".*"]) for word in ("ИСТИНА", "VERO", "WAAR", "PRAWDA", "DOĞRU", "是")),
        *(("render", word, []) for word in ("ЛОЖЬ", "ONWAAR", "FAŁSZ", "YANLIŞ")),
        ("sitemaps", "ЛОЖЬ", False),
        ("market", "NA", "NA"),
        *(("url", f"\u200e{B}{mark}", B) for mark in "\u200b\u2060\ufeff\xad\u202c\ufe0f"),
        ("url", "192.0.2.1:8080/a", "https://192.0.2.1:8080/a"),
    ]
    seeds, _ = apply_cells(machine, [case[:2] for case in cases])
    assert [(field, text, seeds[str(row)][field]) for row, (field, text, _) in enumerate(cases)] == cases


def test_a_cell_in_doubt_is_named(machine):
    fields = ("deny", "allow", "render", "id", "market", "secret", "proxies", "ignore_params", "rules.price")
    cases = [
        *((field, text, "placeholder") for field in fields for text in ("-", "—", "N/A", "n.a.", "none", "NULL")),
        *((field, text, "is the error") for field in fields for text in ("#N/A", "#REF!", "#Н/Д")),
        *(
            ("deny", text, "one pattern or several")
            for text in ("cart,blog", "/cart;blog", "/a ,b", "c=.*,", "c=.*,.*")
        ),
        *(("deny", text, "not a list in JSON") for text in ("['/cart']", '["/cart","/blog",]')),
        *(("follow", text, "does not look like a pattern") for text in ("all", "no")),
        ("render", "✓", "true or false"),
        ("watch", f"{A}p/1,/p/2", "item 2 is not a URL"),
        ("watch", "a.example/p/1,b.example/p/2", "needs a seed of its own"),
        ("url", f"{A}ket\u200btle", "U+200B"),
        ("url", f"{A}，{B}", "not one URL"),
    ]
    seeds, told = apply_cells(machine, [case[:2] for case in cases], status=1)
    assert not seeds
    for (field, _, words), line in zip(cases, told, strict=True):
        assert f"{field}: " in line and words in line


def test_the_lists_of_a_stored_seed_are_taken_as_they_are():
    lists = {"deny": ["a,b", "/a;/b,", "-", "N/A"], "render": ["ИСТИНА"], "watch": [f"{A}1,{A}2", f"{A}%E2%80%8B,"]}
    assert to_plain(parse_entry({"url": A, "id": "-"} | lists)).items() >= lists.items()


def test_two_stray_quotes_hide_no_rows(machine):
    for text in (f'url,notes\n{A},"24 inch\n{B},x\n{C},27"\n', f'name;url\n"Acme;{A}\nBolt 27";{B}\n'):
        assert "line 2: row: a quote" in machine("seeds", "apply", "-", input=text, status=1).stderr
    machine("seeds", "apply", "-", input=f'url,notes,rate\n{A},"Cheap, see\n{B}\nand\n{C}",2\n')
    assert urls(machine) == [A]


def test_a_row_that_is_commented_out_is_left_out_and_said(machine):
    told = machine("seeds", "apply", "-", input=f"name,url\n#1 Coffee,{A}\n# Old shop,{B}\n").stderr
    assert "line 3 starts with # and a space" in told
    told = machine("seeds", "apply", "-", input=f",id,url\n,#Old,{B}\n,#,{B}\n,#7,{C}\n", status=1).stderr
    assert told.count("may be a name or a comment") == 3
    assert urls(machine) == [A]


def test_with_no_header_only_urls_are_seeds(machine):
    lines = [f"{A}\u200b", "\u200b", *(f"{B}{mark}Acme" for mark in "，、；"), "12.50", "1.2.3", "12.50€", f'"{C}a、b"']
    told = machine("seeds", "apply", "-", input="\n".join(lines), status=1).stderr
    assert (told.count("may not be one URL"), told.count("is a number")) == (3, 3)
    assert urls(machine) == [A, f"{C}a%E3%80%81b"]


def test_a_merged_cell_counts_for_each_of_its_rows(machine):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Our shops"], ["url", "max_pages"], [A, 5], [], [B], [C]):
        sheet.append(row)
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("B3:B5")
    book.save(machine.folder / "shops.xlsx")
    machine("seeds", "apply", "shops.xlsx")
    assert {seed["url"]: seed["max_pages"] for seed in machine.seeds().values()} == {A: 5, B: 5, C: None}


def test_a_url_that_links_to_another_page_is_named(machine):
    for header in (["url", "name"], []):
        with xlsxwriter.Workbook(machine.folder / "shops.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, header)
            sheet.write_url(1, 0, "http://a.example/", string="a.example")
            sheet.write_url(2, 0, f"{B}kettles", string="b.example")
            sheet.write_formula(3, 0, f'=HYPERLINK("{C}kettles","c.example")', None, "c.example")
            if header:
                sheet.write_url(1, 1, "https://wiki.example/", string="Acme")
        told = machine("seeds", "apply", "shops.xlsx", status=1).stderr
        assert f'row 3: url: shows "b.example" but links to "{B}kettles"' in told and "row 4: url: shows" in told
        assert urls(machine) == [A]
