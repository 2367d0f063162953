"""Workbooks written part by part, as other programs than Excel write them."""

import io
import zipfile

import pytest

LINK = '<Relationship Id="{}" Type="types/{}" Target="{}"/>'
FORMATS = ["General", "[h]:mm", "[mm]:ss.0", "h:mm", "yyyy-mm-dd", '0.0 "days"', "[Magenta]0"]


def text(words):
    return f'<c t="inlineStr"><is><t>{words}</t></is></c>'


def number(value, shown="General", place=""):
    return f'<c r="{place}" s="{FORMATS.index(shown)}"><v>{value}</v></c>'


def book(rows, target="sheet.xml", part="xl/sheet.xml", settings=""):
    formats = "".join(
        f"<numFmt numFmtId='{164 + i}' formatCode='{code}'/>" for i, code in enumerate(FORMATS)
    )
    styles = "".join(f'<xf numFmtId="{164 + i}"/>' for i in range(len(FORMATS)))
    links = LINK.format("a", "worksheet", target) + LINK.format("b", "styles", "styles.xml")
    parts = {
        "xl/workbook.xml": f'<workbook><sheet name="S" id="a"/>{settings}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": f"<styleSheet>{formats}<cellXfs>{styles}</cellXfs></styleSheet>",
        part: "<sheetData>" + "".join(f"<row>{row}</row>" for row in rows) + "</sheetData>",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return out.getvalue()


HEAD = text("x") + text("y")
ROWS = [number(i / 4) + number(i + 0.125) for i in range(260)]


@pytest.mark.parametrize(
    ("shown", "values", "expected"),
    [
        ("[h]:mm", (0.5, 1.5), (0.5, 1.5)),
        ("[mm]:ss.0", (0.25, 400), (0.25, 400)),
        ("h:mm", (0.5, 1.5), ("12:00:00", "1970-01-02 12:00:00")),
        ("h:mm", (45352.25, 45352.5), ("2024-03-01 06:00:00", "2024-03-01 12:00:00")),
        ("yyyy-mm-dd", (59, 61), ("1900-02-28", "1900-03-01")),
        ('0.0 "days"', (1, 2), (1, 2)),
        ("[Magenta]0", (1, 2), (1, 2)),
    ],
)
def test_number_formats(look, shown, values, expected):
    rows = [number(value, shown) + number(1) for value in values]
    assert look(book([HEAD, *rows])).range("x") == expected


ERRORS = "#NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM! #N/A #GETTING_DATA #SPILL! #CALC! #FIELD! "
ERRORS += "#BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #PYTHON! #EXTERNAL! #TIMEOUT!"


def test_every_error_value_is_missing(look):
    rows = [f'<c t="e"><v>{error}</v></c>' + number(1) for error in ERRORS.split()]
    saved_as_csv = "x,y\n0,1\n1,1\n" + "".join(f"{error},1\n" for error in ERRORS.split())
    for content in (book([HEAD, *ROWS[:5:4], *rows]), saved_as_csv):
        seen = look(content)
        assert (seen.range("x"), seen.columns["x"]["missing"]) == ((0, 1), len(rows))


def test_every_type_of_cell(look):
    cells = '<c t="b"><v>{0}</v></c><c t="d"><v>2024-03-0{1}T00:00:00Z</v></c>'
    cells += '<c t="n"><v>{1}E-1</v></c><c t="str"><f>A1</f><v>p{0}</v></c>'
    seen = look(book(["".join(map(text, "bdns")), cells.format(0, 1), cells.format(1, 2)]))
    assert [seen.range(name) for name in "bdn"] == [
        (0, 1),
        ("2024-03-01", "2024-03-02"),
        (0.1, 0.2),
    ]
    assert seen.columns["s"]["examples"] == ["p0", "p1"]


@pytest.mark.parametrize("stored", ["", "<v></v>", "<v>0</v>"])
def test_an_uncalculated_formula_matters_only_if_it_is_used(fit, refusal, stored):
    formula = f"<c><f>1+1</f>{stored}</c>"
    settings = '<calcPr fullCalcOnLoad="1"/>'
    content = book([text("f") + HEAD, *(formula + row for row in ROWS)], settings=settings)
    for options in ((), ("--categorical", "f"), ("--target", "f")):
        assert "row 2, column 'f': '=1+1' is a formula" in refusal(content, *options)
    assert fit(content, "--ignore", "f")["inputs"] == ["x"]
    assert fit(book([HEAD, *ROWS, text("Total") + formula], settings=settings))["rows"] == 260


def test_a_calculated_zero_is_a_number(look):
    rows = [f"<c><f>B2</f><v>{value}</v></c>" + number(1) for value in (0, 3)]
    assert look(book([HEAD, *rows], settings='<calcPr fullCalcOnLoad="1"/>')).range("x") == (0, 3)
    assert look(book([HEAD, rows[0]])).range("x") == (0, 0)


@pytest.mark.parametrize(("row", "column"), [(0, "E"), (5, "C"), (250, "D"), (5, "XFD")])
def test_a_cell_beside_the_table_is_left_out(look, row, column):
    rows = [HEAD, *ROWS]
    rows[row] += f'<c r="{column}{row + 1}" t="str"><v>checked</v></c>'
    seen = look(book(rows))
    assert (seen.names, seen.rows) == (["x", "y"], 260)
    assert f"beside the table were left out, from row {row + 1}" in seen.notes


def test_a_named_column_stays_however_empty(look):
    assert look(book([HEAD + text("notes"), *ROWS])).names == ["x", "y", "notes"]


def test_a_repeated_header_is_skipped(look):
    seen = look(book([HEAD, *ROWS[:9], HEAD, *ROWS[9:]]))
    assert (seen.rows, seen.range("x")) == (260, (0, 64.75))


@pytest.mark.parametrize(
    ("target", "part"),
    [
        ("./sheet.xml", "xl/sheet.xml"),
        ("../xl/a/../sheet.xml", "xl/sheet.xml"),
        ("/data/sheet.xml", "data/Sheet.xml"),
        ("my%20sheet.xml", "xl/my sheet.xml"),
        ("my sheet.xml", "/xl/my%20sheet.xml"),
        ("a/sheet.xml", "xl\\a\\sheet.xml"),
    ],
)
def test_part_names(look, target, part):
    assert look(book([HEAD, *ROWS], target, part)).rows == 260


def test_the_decimal_mark_is_for_text_alone(look):
    rows = [number(1.5) + text("1.234"), number(2.125) + text("2,5"), text("0,5") + number(0.25)]
    seen = look(book([HEAD, *rows]), "--decimal", "comma")
    assert (seen.range("x"), seen.range("y")) == ((0.5, 2.125), (0.25, 1234))


@pytest.mark.parametrize(
    "inside", ["<v>{0}</v><is><t>{0}</t></is>", "<is><t>{0}</t></is><v>{0}</v>"]
)
def test_an_inline_cell_with_a_value_is_read_once(look, inside):
    rows = [f'<c t="inlineStr">{inside.format(v)}</c>' + number(v + 0.5) for v in (1, 2, 3)]
    assert look(book([HEAD, *rows])).range("x") == (1, 3)
