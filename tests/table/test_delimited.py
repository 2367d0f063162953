"""Delimited text: what is guessed, what is said, and what is refused."""

import gzip

import pytest

ROWS = "1.5,10,p\n2.5,20,q\n0.5,40,p\n4.5,30,q\n"
HEADER = "a,b,y\n"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Pump tests\nMarch, 2024\n\n" + HEADER + ROWS, "starts at line 4"),
        ("Pump tests,,\n,,\n" + HEADER + ROWS, "starts at line 3"),
        ("# one\n" * 300 + HEADER + ROWS, ""),
        ("# " + HEADER + ROWS, ""),
        ("sep=,\n" + HEADER + ROWS + "\x1a", ""),
        ("\n  \n" + HEADER + "\n" + ROWS + "\n\n", ""),
        ((HEADER + ROWS).replace("\n", ",,\n"), ""),
        (HEADER + ROWS.replace("\n", ",\n"), ""),
        (HEADER + ",,\n" + ROWS + '"","",""\n', "empty cells were skipped, from line 2"),
        (HEADER + "[m],[s],\n" + ROWS, "line 2 was taken as units"),
        (HEADER + ROWS + "# end, of, log\n", "comments among the rows"),
        (HEADER + ROWS + "Total,100,\n", "'Total' was skipped"),
        ("```csv\n" + HEADER + ROWS + "```\n", "starts at line 2"),
        ("a b y\n" + ROWS.replace(",", " ").replace(".", ","), ""),
    ],
    ids=range(14),
)
def test_what_surrounds_a_table_is_passed_over(look, text, note):
    seen = look(text)
    assert (seen.names, seen.rows) == (["a", "b", "y"], 4)
    assert (seen.range("a"), seen.range("b")) == ((0.5, 4.5), (10, 40))
    assert note in seen.notes if note else not seen.notes


@pytest.mark.parametrize(
    ("text", "names", "rows", "doubt"),
    [
        (ROWS, "x1 x2 x3", 4, False),
        ("1.5,10,p\n", "x1 x2 x3", 1, False),
        ("a,b\nred,big\n", "a b", 1, False),
        ("red,big\nred,small\nblue,big\n", "x1 x2", 3, False),
        ("colour,size\nred,big\nred,big\nblue,big\n", "colour size", 3, False),
        ("p,q\nr,s\nt,u\n", "p q", 2, True),
        ("0,1,2\n.5,.25,7\n.1,.2,8\n", "0 1 2", 2, True),
        ("400,410,420,kind\n" + ".5,.25,.7,p\n.1,.2,.8,q\n" * 6, "400 410 420 kind", 12, True),
        ("1,2,3\n2,4,7\n3,5,9\n", "x1 x2 x3", 3, False),
        ("0,1\n1,3\n2,5\n", "x1 x2", 3, False),
        ("1 12:30\n2 13:45\n", "x1 x2", 2, False),
        ("a,y\n'tis,1\n5',2\n", "a y", 2, False),
        ("No,y\n1,p\n2,q\n", "No y", 2, False),
        ("2024-03-01\nNo,a,2020,y\n1,2,3,p\n2,3,4,q\n", "No a 2020 y", 2, False),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', "x1 a b", 2, False),
        (",a,a\n0,1,2\n", "x1 a a_2", 1, False),
        ("%rh,#,y\n1,2,3\n", "%rh # y", 1, False),
        ("#F00,1\n#0F0,2\n#F00,3\n", "x1 x2", 3, False),
        ("mode\nrun fast\n\nrun slow\nshut off\n\n", "mode", 4, False),
        ("x\n1,5\n2,5\n3,25\n", "x", 3, False),
        ("2024-01-02 12:30,1\n2024-01-03 12:45,1\n", "x1 x2", 2, False),
    ],
)
def test_header(look, text, names, rows, doubt):
    seen = look(text)
    assert (seen.names, seen.rows) == (names.split(), rows)
    assert ("--header" in seen.notes) == doubt


def test_quotes(look):
    text = 'a,n\n"p,""q""",1\n"two\r\nlines",2\n"r\\"s",3\n6" pipe,4\n"x" y,5\n'
    expected = ['p,"q"', "two\nlines", 'r"s', '6" pipe', '"x" y']
    assert look(text).columns["a"]["examples"] == expected
    assert look("'a','n'\n'p, q',1\n").columns["a"]["examples"] == ["p, q"]


def test_each_guess_has_an_option(look):
    assert look(HEADER + ROWS, "--header", "no").rows == 5
    assert look(ROWS, "--header", "yes").names == ["1.5", "10", "p"]
    assert look("9,9,9\n" + HEADER + ROWS, "--skip", 1).names == ["a", "b", "y"]
    assert look(HEADER + ROWS + "Total,100,\n", "--skip", 0).rows == 5
    assert look("a:b\n1:2\n", "--delimiter", ":").names == ["a", "b"]
    assert look("a,b\n1,2\n", "--delimiter", "none").names == ["a,b"]
    assert look('a,b\n"p,1\nq",2\n', "--quote", "none").rows == 2
    assert look("é,b\n1,2\n", "--encoding", "windows-1252").names[0] == "Ã©"
    assert look("1 2:3\n", "--input-format", "delimited").names == ["x1", "x2"]
    seen = look("a,b\n-999,NA\n5,EU\n", "--missing=-999")
    assert (seen.range("a"), seen.columns["b"]["examples"]) == ((5, 5), ["NA", "EU"])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a;b\n1.234;0,5\n2.000;1\n", (), (1234, 2000)),
        ("a;b\n1.234;0.5\n2.000;1\n", (), (1.234, 2)),
        ("a;b\n1.234;0\n2.000;1\n", (), (1.234, 2)),
        ("a;b\n1,234;0\n2,000;1\n", (), (1.234, 2)),
        ("a,b\n1.234,0\n2.000,1\n", (), (1.234, 2)),
        ("a,b\n" + '"1,234",0.5\n' * 20, (), (1234, 1234)),
        ("a;b\n" + "1,234;0\n" * 20 + "0,987;1\n", (), (0.987, 1.234)),
        ("a;b\n1.234;0\n2.000;1\n", ("--decimal", "comma"), (1234, 2000)),
        ("a\tb\n1,234\t0\n2,000\t1\n", ("--decimal", "point"), (1234, 2000)),
    ],
    ids=range(9),
)
def test_decimal_marks(look, text, options, expected):
    seen = look(text, *options)
    assert (seen.range("a"), seen.notes) == (expected, "")


@pytest.mark.parametrize(
    "text",
    [
        'a,b\n"1,234",0\n"2,000",1\n',
        "a;b\n" + "1,234;0\n2,000;1\n" * 5,
        "a;b\n" + "1.234;0\n2.000;1\n" * 5,
        "a\tb\n" + "1.234\t0\n" * 9 + "1,5\t1\n",
    ],
    ids=["commas", "semicolons and commas", "semicolons and points", "one slip"],
)
def test_a_mark_that_nothing_settles_is_refused(refusal, text):
    assert "--decimal point or --decimal comma" in refusal(text)


def test_dates(look):
    text = "d,n\n01/02/2024,1\n03/04/2024,2\n"
    assert "--date-order" in look(text).columns["d"]["problem"]
    assert look(text, "--date-order", "day-first").range("d") == ("2024-02-01", "2024-04-03")
    assert look(text + "04/25/2024,3\n").range("d") == ("2024-01-02", "2024-04-25")
    assert look(text + "04/25/2024,3\n25/04/2024,4\n").columns["d"]["unreadable"] == 1


def test_none_is_missing_only_among_numbers(look):
    seen = look("a,b\n1,None\nNone,some\n-,-\n#N/A,?\n")
    assert (seen.columns["a"]["missing"], seen.columns["b"]["missing"]) == (3, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data is empty"),
        (HEADER, "data has no rows"),
        (HEADER + ROWS + "1,2\n", "line 6: the row has 2 cells, but the header has 3"),
        (HEADER + '1,2,"p\nq"\n' + ROWS + "1,2,3,4\n", "line 8: the row has 4 cells"),
        ("1,2\n" + ROWS, "line 2: the row has 3 cells, but the first row has 2"),
        (HEADER + '1,2,"p\n3,4,"q"\n' + ROWS, "line 2: a quote is never closed"),
        (HEADER + ROWS + '1,2,"p\n', "line 6: a quote is never closed"),
        (HEADER + ROWS + "1,\0,p\n", "line 6: this is not utf-8 text"),
        ("a\ty\n1,234\tp\n2,000\tq\n", "line 2, column 'a': '1,234' could have a decimal mark"),
        ("a;y\n1,5;p\n2,5;q\n3.5;p\n", "line 4, column 'a': '3.5' is not a number with a decimal"),
        (gzip.compress((HEADER + ROWS).encode())[:-9], "gzip data is cut short"),
        (gzip.compress((HEADER + ROWS).encode())[:-8] + b"12345678", "gzip data is damaged"),
        ((HEADER + ROWS).encode("utf-16")[:-1], "not utf-16le text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel file; save it as .xlsx"),
        ('{"a":1,"y":2}\n', "data is JSON"),
    ],
    ids=range(15),
)
def test_refusals_name_the_cause(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("windows-1252", "d\u00e9faut \u20ac"),
        ("windows-1251", "\u0448\u0443\u043c"),
        ("shift_jis", "\u6545\u969c\u8868"),
        ("gb18030", "\u6545\u969c"),
        ("utf-16le", "ok"),
        ("utf-16be", "ok"),
    ],
    ids=range(6),
)
def test_another_encoding_is_read_only_when_named(look, refusal, encoding, word):
    data = ("n,y\n" + f"1,{word}\n" * 20_000).encode(encoding)  # more than one piece
    assert "--encoding" in refusal(data)
    seen = look(data, "--encoding", encoding)
    assert (seen.rows, seen.columns["y"]["examples"]) == (20_000, [word])
    assert seen.table["encoding"] == encoding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_byte_order_mark_outweighs_the_option(look, encoding):
    data = "\u00e9,y\n1,2\n".encode(encoding.replace("8", "8-sig"))
    assert look(data, "--encoding", "windows-1252").names == ["\u00e9", "y"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(3))
def test_characters_may_straddle_the_pieces_of_a_file(look, encoding, shift):
    text = "\ufeff" + "a" * (shift + 1) + ",y\r\n" + "1,\U0001f600\u20ac\U0001f600\r\n" * 30_000
    seen = look(text.encode(encoding))
    assert (seen.rows, seen.columns["y"]["distinct"], seen.notes) == (30_000, 1, "")


def test_wrong_options(refusal):
    assert "--sheet does not apply" in refusal(HEADER + ROWS, "--sheet", 2, status=2)
    assert "--delimiter takes" in refusal(HEADER + ROWS, "--delimiter", "::", status=2)
    assert "iconv knows" in refusal(HEADER + ROWS, "--encoding", "runes", status=2)
    assert "not utf-8" in refusal(b"\xe9,y\n1,2\n", "--encoding", "utf-8")
    assert "not in the format xlsx" in refusal(ROWS, "--input-format", "xlsx")


def test_limits(refusal):
    assert "limit of 1 MiB" in refusal(HEADER + ROWS + "1,2," + "p" * 1_100_000)
    assert "limit of 1000000 columns" in refusal("1," * 1_000_000 + "1\n", "--delimiter", ",")
    assert "limit of 64 MiB" in refusal(gzip.compress(b"p" * 2**20) * 70)
    comments = gzip.compress(b"#" * 2**19 + b"\n") * 600
    assert "limit of 500 times its size" in refusal(comments, "--input-format", "libsvm")


def test_a_row_of_group_names_is_not_the_header(slimelm, tmp_path):
    rows = "".join(f"{20 * i},{i % 7}.5,{i % 5}.25\n" for i in range(30))
    (tmp_path / "a.csv").write_text("Details,Values,\nt_ms,x,y\n" + rows)
    found = slimelm.json("inspect", "a.csv")
    assert ([c["name"] for c in found["columns"]], found["rows"]) == (["t_ms", "x", "y"], 30)
