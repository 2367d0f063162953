"""LIBSVM, ARFF and Excel workbooks."""

import datetime
import io
import zipfile

import pytest

SVM = "+1 1:0.5 3:2\n-1 2:1 3:-1\n+1 1:1 2:0.25\n-1 1:-1\n"
ARFF = "@relation r\n@attribute n numeric\n@attribute y {no,'yes, sir'}\n@data\n"


def test_libsvm_base_comes_from_index_zero(look):
    seen = look("1 0:2 1:3\n")
    assert (seen.table["index_base"], seen.range("x0"), seen.range("x1")) == (0, (2, 2), (3, 3))
    seen = look("1 1:2 2:3\n2 0:7\n")
    assert (seen.range("x0"), seen.range("x2")) == ((0, 7), (0, 3))
    assert look(SVM).names == ["label", "x1", "x2", "x3"]
    assert look(SVM, "--index-base", 0).names[1] == "x0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 3:1 2:1\n", "line 1: index 2 follows index 3"),
        ("1 2:1 2:5\n", "line 1: index 2 follows index 2"),
        ("1 4000000000:1\n", "line 1: an index is past the limit of 1000000 columns"),
        (SVM + "1 1:0,5\n", "line 5: the value '0,5' of index 1 is not a number"),
        (SVM + "1 -1:5\n", "line 5: '-1:5' is not INDEX:VALUE"),
        (SVM + "1,2 1:5\n", "line 5: the row has several labels"),
        (ARFF + "1,no\n2\n", "line 6: the row has 1 value, but there are 2 attributes"),
        (ARFF + "1,no,3\n", "line 5: the row has more values"),
        (ARFF + "1,maybe\n", "line 5: 'maybe' is not a declared value"),
        (ARFF + "1,no\nx,'yes, sir'\n", "line 6, column 'n': 'x' is not a number"),
        (ARFF + "1,no,{2}\n", "weights in braces"),
        (ARFF + "{1 no,0 1}\n", "index 0 is out of place"),
        (ARFF + "1,'no\n", "a quote is never closed"),
        (ARFF.replace("numeric", "relational"), "line 2: attribute 'n' is not numeric"),
        (ARFF.replace("@data\n", ""), "no @data line"),
    ],
)
def test_refusals_name_the_line(refusal, text, message):
    assert message in refusal(text)


def test_libsvm_prediction_with_fewer_or_more_indices(slimelm, fit, put):
    def predict(text):
        return slimelm("predict", "model", put(text, "new"), "--proba").stdout

    assert fit(SVM)["classes"] == ["-1", "+1"]
    full = predict("+1 1:0.5 2:0 3:0\n")
    assert predict("+1 1:0.5\n") == predict("1:0.5\n") == predict("-1 1:0.5 9:4\n") == full
    assert predict("+1 2:0.5\n") != full
    assert "from 0" in slimelm("predict", "model", put("1 0:0.5\n", "new"), status=1).stderr

    # The same table counted from 0, and then a file in which index 0 does not occur.
    second = predict("+1 2:0.5\n")
    fit(SVM.replace("1:", "0:").replace("2:", "1:").replace("3:", "2:"))
    assert predict("+1 1:0.5\n") == second


def test_arff_unlisted_cells_are_zero_or_the_first_value(look):
    for first in ("{0 2}", "2,no"):
        seen = look(ARFF + first + "\n{1 'yes, sir'} % a remark\n?,?\n")
        assert (seen.range("n"), seen.columns["n"]["missing"]) == ((0, 2), 1)
        assert seen.columns["y"]["examples"] == ["no", "yes, sir"]


def test_arff_types_are_not_guessed(look):
    head = "@RELATION r\n@attribute k {1,2,NA}\n@attribute d date 'dd/MM/yyyy'\n@data\n"
    seen = look(head + "1,01/02/2024\nNA,03/04/2024\n")
    assert seen.columns["k"]["examples"] == ["1", "NA"]
    assert seen.range("d") == ("2024-02-01", "2024-04-03")


@pytest.mark.parametrize(
    ("pattern", "cell", "date"),
    [
        ("yy-MM-dd", "04-12-01", "2004-12-01"),
        ("yyyy-dd-MM", "2004-01-12", "2004-12-01"),
        ("yyyyMMddHHmm", "200412010930", "2004-12-01 09:30:00"),
        ("yyyy", "1999", "1999-01-01"),
        ("MM.dd.yyyy", "12.01.2004", "2004-12-01"),
        ("EEE, d MMM yy h:mm a", "Wed, 1 Dec 04 9:05 PM", "2004-12-01 21:05:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "2004-12-01T09:00:00.600+0100", "2004-12-01 08:00:01"),
        ("yyyy-MM-dd'T'HH:mm:ss", "2004-12-01", "2004-12-01"),
        ("HH 'o''clock'", "09 o'clock", "09:00:00"),
        ("yyyy-dd-MM", "2004-12-25", None),
    ],
)
def test_arff_dates_follow_their_pattern(look, pattern, cell, date):
    seen = look(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"\n').columns["d"]
    assert (seen["min"], seen["unreadable"]) == (date, not date)


@pytest.mark.parametrize(
    ("values", "row", "word"),
    [
        ("{a b}", "b 1,2", "b"),
        ("{a b,c}", "b\t1\t2", "b"),
        ("{a b,c}", "a b,1,2", "a b"),
        ("{a 'b,c'}", "'b,c' 1 2", "b,c"),
        ("{a,b}", "{0 b 1 1 2 2}", "b"),
        ("{a,b}", "{0 b, 1 1 2 2}", "b"),
    ],
)
def test_arff_takes_spaces_for_commas(look, values, row, word):
    head = f"@relation r\n@attribute w {values}\n@attribute a real\n@attribute b real\n@data\n"
    seen = look(head + row + "\n")
    assert (seen.columns["w"]["examples"], seen.range("a"), seen.range("b")) == (
        [word],
        (1, 1),
        (2, 2),
    )


@pytest.mark.parametrize(
    ("text", "read", "other"),
    [("+1 1:20\n-1 1:45\n", "libsvm", "delimited"), ("1 2:20\n2 3:45\n", "delimited", "libsvm")],
)
def test_pairs_that_look_like_times_get_a_note(look, text, read, other):
    seen = look(text)
    assert seen.table["format"] == read and f"--input-format {other}" in seen.notes
    assert "--input-format" not in look(text, "--input-format", other).notes


def workbook(sheets, epoch=None):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("epoch", [None, datetime.datetime(1904, 1, 1)])
def test_xlsx_cells(look, epoch):
    rows = [
        [None, "Pump tests"],
        [],
        [None, "when", "flow", "text", "ok", "code"],
        [None, datetime.datetime(2024, 2, 1, 6, 30), 1.234, "1,5", True, "007"],
        [None, datetime.date(2024, 3, 4), "#DIV/0!", "2,5", False, "a&b"],
        [None, None, 0.1 + 0.7, None, True, "a&b"],
        [None, "Total", 2.034],
    ]
    seen = look(workbook({"Data": rows}, epoch))
    assert (seen.names, seen.rows) == (["when", "flow", "text", "ok", "code"], 3)
    assert seen.range("when") == ("2024-02-01 06:30:00", "2024-03-04")
    assert (seen.range("flow"), seen.range("text")) == ((0.1 + 0.7, 1.234), (1.5, 2.5))
    assert seen.columns["ok"]["type"] == "boolean"
    assert seen.columns["code"]["examples"] == ["007", "a&b"]


def test_xlsx_sheets(look, refusal):
    tables = {name: [[name, "y"], [1, 2]] for name in ("Hidden", "One", "Two")}
    book = workbook({"Cover": [["Read me"]], **tables})
    seen = look(book)
    assert seen.table["sheet"] == seen.names[0] == "One"
    assert "--sheet" in seen.notes
    assert look(book, "--sheet", "two").names[0] == look(book, "--sheet", 4).names[0] == "Two"
    assert "the sheets are 'Cover', 'Hidden'" in refusal(book, "--sheet", "Three", status=2)


def test_xlsx_refusals(refusal):
    rows = [["a", "y"], [1, 2], [3, 4], [5, 6]]
    assert "row 5, column 'a': 'x'" in refusal(workbook({"S": [*rows, ["x", 1]]}))
    assert "row 5, column 'a': '=A2' is a formula with no stored result" in refusal(
        workbook({"S": [*rows, ["=A2", 1]]})
    )
    assert "sheet 'S' is empty" in refusal(workbook({"S": []}))
    assert "damaged or cut short" in refusal(workbook({"S": rows})[:-100])


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("data.csv", "a,y\n", "not an .xlsx workbook"),
        ("xl/workbook.xml", "<a>" * 65, "limit of 64 levels"),
        ("xl/workbook.xml", "<a>" + "x" * 2**21, "limit of 1 MiB"),
        ("xl/workbook.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a/>', "document type"),
        ("xl/workbook.xml", "<a></b>", "mismatched tag"),
    ],
    ids=range(5),
)
def test_other_archives(refusal, part, text, message):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, text)
    assert message in refusal(out.getvalue())
