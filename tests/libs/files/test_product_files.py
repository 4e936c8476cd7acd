"""A product file gives the products that its author meant, or a message. No row is misread without a word."""

import csv
import io
import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.catalog.products import product_of, product_of_offer
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.contracts.records.offers import Quantity
from evercrawl_core.errors import FatalError
from evercrawl_files.columns import OFFER_COLUMNS
from evercrawl_files.formats import Format
from evercrawl_files.output import Output
from evercrawl_files.product_files import BadRow, read_products

EAN = "4006381333931"
KETTLE = Product("1001", "Café kettle", gtin=EAN, price=Decimal("1299.00"), currency="EUR")
MUG = Product("1002", "Mug", price=Decimal("12.50"), currency="EUR")
CLEAN = f"id,name,gtin,price,currency\n1001,Café kettle,{EAN},1299.00,EUR\n1002,Mug,,12.50,EUR\n"
quick = settings(max_examples=60, derandomize=True, deadline=None)


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("products") / "products"

    def products(content, **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_products(file, **options))

    return products


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": f"sep=;\nListe\n\nArt.-Nr.;Bezeichnung;EAN;Preis (€)\n1001;Café kettle;{EAN};1.299,00\n;;;\n"
    "1002;Mug;-;12,5\nSumme;;;1.311,50\n",
    "signs": f"SKU|Title|Barcode|PRICE\n1001|Café kettle|'{EAN}|1\u202f299,00 €\n1002|Mug|n/a|12.50 EUR\n",
    "settled by a later price": f"id;name;upc;ean;price eur\n1001;Café kettle;;{EAN};1.299\n1002;Mug;;;12,50\n",
    "totals": CLEAN + ",Total:,,1311.50,EUR\n# end\n",
    "joined": CLEAN + "price,currency,name,id\n12.5,eur,Mug,1002\n",
    "trailing separators": CLEAN.replace("EUR\n", "EUR,\n"),
    "pandas": f",id,name,gtin,price,currency\n0,1001.0,Café kettle,{EAN}.0,1299.0,EUR\n1,1002.0,Mug,nan,12.5,EUR\n",
    "json lines": "\n".join(map(json.dumps, csv.DictReader(io.StringIO(CLEAN)))),
    "json": json.dumps(list(csv.DictReader(io.StringIO(CLEAN))), indent=2),
    "xlsx": workbook(
        Notes=[["Ask Ana"]],
        Old=[["id", "name"], [1, "Gone"]],
        One=[["Our products"], [], [None, "ID", "Name", "EAN", "Price €"], [None, 1001, "Café kettle", int(EAN), 1299]],
        Two=[["id", "name", "price EUR", "added"], [1002, "Mug", 12.5, date(2027, 1, 1)], ["Total", None, "=C2"]],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_products_of_a_clean_one(read, form):
    assert repr(read(SAVED[form])) == repr([KETTLE, MUG])


@pytest.mark.parametrize(
    ("row", "product_id", "words"),
    [
        ("A,Pot,4.00638E+12,1,", "A", 'gtin: "4.00638E+12" is a long number that a spreadsheet cut short; import'),
        ('A,Pot,"4,00638E+12",1,', "A", "cut short"),
        ("A,Pot,4006380000000,1,", "A", "If it is right, write it as '4006380000000"),
        ("4.00638E+12,Pot,,1,", None, 'id: "4.00638E+12" is a long number'),
        ("4006380000000,Pot,,1,", None, "looks rounded"),
        (",Pot,,1,", None, "id: is missing"),
        ("A" * 201 + ",Pot,,1,", None, "shorten it to 200"),
        ("A,,,1,", "A", "name: is missing"),
        ("A,Pot,,12,50,", "A", "has 6 values, but the header has 5"),
        ("A,Pot,,-3,", "A", "is negative"),
        ("A,Pot,,10-20,", "A", "is not a price"),
        ("A,Pot,,from 10,", "A", "no currency"),
        ("A,Pot,,1.30E+03,", "A", "has an exponent"),
        ("A,Pot,,#REF!,", "A", "spreadsheet's error"),
        ("A,Pot,,$3,EUR", "A", "is in $ and in EUR"),
        ("A,Pot,,3,EURR", "A", "is not a currency"),
        ("A,Caf\udce9,,3,", "A", "not UTF-8"),
        ('A,"24 inch,,1,\nB,27",,2,', None, "takes in the lines below"),
        ("1002,Cup,,1,", "1002", "is also the id of line 3"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_read(read, row, product_id, words):
    *good, bad, last = read(f"{CLEAN}{row}\nZ,Last,,,\n".encode(errors="surrogateescape"))
    assert (good, last) == ([KETTLE, MUG], Product("Z", "Last"))
    assert (bad.place, bad.id) == ("line 4", product_id)
    assert words in str(bad)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no header"),
        ("name,price\nPot,1\n", "no column called id or sku"),
        ("sku;price\nA;1\n", "no column called name"),
        ("id,name,price,Price\nA,Pot,1,2\n", '"price" and "Price" claim to be the price'),
        ("id,name,Price (net),Price incl. 19% VAT\nA,Pot,1,2\n", "claim to be the price"),
        ('id,name\nA,"Pot\nB,Pan\n', "Line 2 is not valid CSV"),
        ('[{"id": 1', "not valid JSON"),
        (b"\xd0\xcf\x11\xe0\0\0", "is not text"),
        (b"PK\3\4 cut", "cannot be read as xlsx"),
        (b"PAR1 cut", "cannot be read as Parquet"),
    ],
)
def test_a_fault_of_the_whole_file_names_its_cause(read, content, words):
    with pytest.raises(FatalError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("others", "price"), [([], None), (["5"], None), (["2,50", "2.50"], None), (["2,50"], "1299"), (["2.50"], "1.299")]
)
def test_only_its_column_settles_an_ambiguous_price(read, others, price):
    first, *_ = read("id;name;price\nA;Pot;1.299\n" + "".join(f"{one};Pan;{one}\n" for one in others))
    assert first.price == Decimal(price) if price else "write 1299 or 1.2990" in first.message


def test_a_price_with_an_exponent_is_read_if_it_shows_its_cents(read):
    found = read("id;name;price\nA;Pot;1.29950E+03\nB;Mug;8,25E+00\n")
    assert [str(one.price) for one in found] == ["1299.50", "8.25"]


def test_a_barcode_is_kept_without_its_zeros_or_with_a_wrong_check_digit(read):
    codes = ["36000291452", "4006381333932", "'4006380000000", "978-0-306-40615-7"]
    found = read("id,name,gtin\n" + "".join(f"{number},Pot,{code}\n" for number, code in enumerate(codes)))
    assert [product.gtin for product in found] == ["36000291452", "4006381333932", "4006380000000", "9780306406157"]


def test_a_price_that_its_own_comma_split_is_no_brand(read):
    cents, thousands, whole = read("id,name,price,brand\nA,Pot,12,50\nB,Pan,$1,299.00\nC,Cap,12.00,47\n")
    assert "may be one price" in cents.message and "may be one price" in thousands.message
    assert whole.brand == "47"


def test_what_a_workbook_did_to_a_cell_is_named(read):
    rows = [["id", "name", "ean", "price"], [1, "A", 4.00638e12], [10**17 + 1, "B"], [3, "C", None, date(2027, 5, 12)]]
    for bad, words in zip(read(workbook(One=rows)), ("rounded", "too long to be exact", "is a date"), strict=True):
        assert words in bad.message


def test_what_is_left_out_is_told(read):
    told = []
    (product,) = read("Our list\nid,name,Trade price\nB,Pan\nTotal,,3\n", tell=told.append)
    assert product == Product("B", "Pan")
    assert '"Trade price" is left out' in told[0] and "line 4 is a total" in told[1]
    above, product = read("A,Pot,3\nid,name,price\n7,Total,3\n")
    assert "stands above the header" in above.message and product.name == "Total"


def test_a_broken_line_of_json_costs_only_itself(read):
    first, *bad = read('{"sku": 7, "Title": "Pot"}\n{"id": 8, "na\n"Pan"\n')
    assert (first, [row.place for row in bad]) == (Product("7", "Pot"), ["line 2", "line 3"])


def test_the_given_currency_is_for_prices_that_name_none(read):
    plain, dollars, pounds, crowns = read("id,name,price\n1,A,3\n2,B,$3\n3,C,£3\n4,D,3 kr\n", currency="cad")
    assert (plain.currency, dollars.currency, pounds.currency) == ("CAD", "CAD", "GBP")
    assert "which is not CAD" in crowns.message


def test_shopifys_variants_take_what_their_product_said(read):
    tee = Product("T-S", "Tee", "Acme", "036000291452", price=Decimal(20), options={"Size": "S"})
    page = "<p>Soft, light</p>\n" * 9000
    assert read(
        "Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,"
        f'Variant Barcode,Image Src\ntee,Tee,"{page}",Acme,Size,S,T-S,20,25,\'036000291452,\n'
        "tee,,,,,M,,20,,,\ntee,,,,,,,,,,back.jpg\nmug,Mug,,,Title,Default Title,,5,,,\n"
    ) == [tee, replace(tee, id="tee/M", gtin=None, options={"Size": "M"}), Product("mug", "Mug", price=Decimal(5))]


def test_woocommerces_variations_stand_for_their_product_and_a_sale_counts_while_it_is_on(read):
    assert read(
        'ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Description,Date sale price ends,Sale price,Regular price,Parent,'
        "Brands,Attribute 1 name,Attribute 1 value(s)\n"
        '1,variable,T,,Tee,Soft,,,,,Acme,Size,"S, M"\n'
        f"2,variation,,{EAN},Tee - S,,,15,20,T,,Size,S\n3,simple,M,,Mug,,2020-01-31 23:59:59,4,5,,,,\n"
    ) == [
        Product("2", "Tee - S", "Acme", EAN, price=Decimal(15), options={"Size": "S"}),
        Product("3", "Mug", price=Decimal(5)),
    ]


def test_a_row_of_google_merchant():
    row = {"g:id": "A", "g:title": "Milk", "price": "9.00 USD", "sale_price": "8.00 USD", "Part Number": 12}
    row |= {"sale_price_effective_date": "2020-01-01T13:00-0800/2999-01-01T15:30-0800", "brand": "NAN", "size": "L"}
    assert product_of(row | {"condition": "Used", "quantity": 40, "site": "https://www.own.example/"}) == Product(
        "A", "Milk", "NAN", None, "12", Decimal(8), "USD", "own.example", "used", {"size": "L"}
    )


@pytest.mark.parametrize("format", Format)
def test_an_export_gives_the_products_of_its_offers(tmp_path, format):
    offer = {"offer_id": "00e5", "sku": "K", "site": "127.0.0.1", "fetched_at": "2027-01-01T00:00:00.000Z"}
    offers = [
        offer
        | {
            "name": "=Cola; -light =x 'n'",
            "brand": "@home",
            "gtin": "036000291452",
            "price": "1.299",
            "currency": "EUR",
        }
        | {"options": {"Size": "a; +1"}, "quantity": {"amount": "330", "unit": "ml", "count": 6}, "condition": "used"},
        offer | {"offer_id": "12e34", "name": None, "price": None, "regular_price": "5.00"},
    ]
    Output(tmp_path / "export", format).write(offers, OFFER_COLUMNS)
    products = list(map(product_of_offer, offers))
    assert list(read_products(tmp_path / "export")) == products
    assert (products[0].quantity, products[1].name) == (Quantity(Decimal(330), "ml", 6), "")


@quick
@given(
    st.decimals("0.01", 10**9, places=2),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'.", "’.", "_.", "_,"]),
    st.sampled_from(["{}", "€{}", "{} €", "EUR {}", "{}eur"]),
)
def test_a_price_with_cents_is_read_in_every_spelling(price, marks, pattern):
    written = pattern.format(f"{price:,}".translate(str.maketrans(",.", marks)).replace("_", ""))
    assert product_of({"id": "A", "name": "Pot", "price": written}).price == price


@quick
@given(
    st.dictionaries(
        st.sampled_from("gtin mpn price sale_price currency site condition options quantity size id name".split()),
        st.recursive(
            st.text("0123456789.,' -€E+{") | st.text() | st.floats() | st.integers() | st.decimals() | st.none(),
            lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["amount", "unit", "count"]), inner),
            max_leaves=3,
        ),
        max_size=2,
    )
)
def test_any_value_gives_a_product_or_a_message_that_names_a_field(row):
    try:
        product_of({"id": "A", "name": "Pot"} | row)
    except ValueError as error:
        assert str(error).partition(":")[0] in {*row, "currency"}


@quick
@given(
    st.lists(st.text('ab ,;|"é1', max_size=8).map(lambda text: " ".join(f"Pot {text}".split())), max_size=4),
    st.sampled_from(",;\t|"),
    st.permutations(["id", "name", "price", "notes"]),
)
def test_rows_come_back_whatever_the_separator_and_the_order_of_columns(read, names, separator, columns):
    writer = csv.DictWriter(file := io.StringIO(), columns, delimiter=separator)
    writer.writeheader()
    writer.writerows({"id": at, "name": name, "price": "1,50", "notes": name} for at, name in enumerate(names))
    found = read(file.getvalue())
    assert not any(isinstance(row, BadRow) for row in found)
    assert found == [Product(str(at), name, price=Decimal("1.50")) for at, name in enumerate(names)]
