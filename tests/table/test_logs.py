"""What loggers leave behind reads like the clean file, with a note, or names a way past it."""

import contextlib
import gzip
import os
import pty
import random
import subprocess

import pytest

RANDOM = random.Random(1)
CELLS = [
    (
        f"{RANDOM.gauss(40, 3):.2f}",
        str(RANDOM.randrange(1000, 2000)),
        RANDOM.choice(["ok", "fault"]),
    )
    for _ in range(40)
]
HEADER = "temp,rpm,state\n"
SKIP = ("--bad-rows", "skip")


def lines(form="{},{},{}\n", first=0, last=None):
    return "".join(form.format(*row) for row in CELLS[first:last])


ROWS, EARLY, LATE = lines(), lines(last=25), lines(first=25)
STATION = '"TOA5","Station","CR1000"\n"temp","rpm","state"\n"Deg C","rpm",""\n"Avg","Smp","Smp"\n'
STAMP = "12:34:56.789 -> "


@pytest.fixture
def clean(look):
    return look(HEADER + ROWS).columns


NOTED = {
    "restart": (HEADER + EARLY + HEADER + LATE, "repeats of the header were skipped, from line 27"),
    "restarts": (HEADER * 2 + lines(HEADER + "{},{},{}\n"), "(41 in all)"),
    "joined files": (f"\ufeff{HEADER}{EARLY}\ufeff{HEADER}{LATE}", "repeats of the header"),
    "banner": (f"Booting\n{HEADER}{EARLY}Booting\n{HEADER}{LATE}", "(2 in all)"),
    "header on a cut row": (f"{HEADER}{EARLY}41.2,15{HEADER}{LATE}", "from line 27"),
    "TOA5": (STATION + lines('{},{},"{}"\n'), "line 4 was taken as units"),
    "TOA5 restart": (STATION + EARLY + STATION + LATE, "(4 in all)"),
    "one unit": (HEADER + "degC,,\n" + ROWS, "line 2 was taken as units"),
    "cut row": (HEADER + ROWS + "41.2,15", "the last line, 42, is half written"),
    "cut quote": (HEADER + ROWS + '41.2,1500,"fa', "the last line, 42, is half written"),
    "cut label": (HEADER + ROWS + "41.2,1500,fau", "line 42: the file ends at 'fau'"),
    "zeros": (HEADER + ROWS + "\0" * 70_000, "line 42: padding was skipped"),
    "zeros on a cut row": (HEADER + ROWS + "41.2,1500,o\0\0", "line 42: the line is half written"),
    "zeros inside": (f"{HEADER}{EARLY}41.2,1{chr(0) * 512}{LATE}", "line 27: the line is half"),
    "erased flash": ((HEADER + ROWS + "4").encode() + b"\xff" * 99, "line 42: the line is half"),
    "UTF-16 zeros": ((HEADER + ROWS + "\0" * 9).encode("utf-16"), "padding was skipped"),
    "XMODEM": (HEADER + ROWS[:-1] + "\x1a" * 20, ""),
    "gzip members": (
        gzip.compress((HEADER + EARLY).encode()) + b"\0" * 512 + gzip.compress(LATE.encode()),
        "",
    ),
    "units": (HEADER + lines("{} \u00b0C,{}rpm,{}\n"), "in column 'rpm' count as numbers"),
    "comma and unit": (HEADER.replace(",", ";") + lines("{}V;{};{}\n").replace(".", ","), "'temp'"),
    "hexadecimal": (HEADER + "".join(f"{t},{int(r):#06x},{s}\n" for t, r, s in CELLS), "'0x0"),
    "names in cells": (HEADER + lines("T={},n={},{}\n"), "count as numbers"),
    "plotter": (lines("temp:{},rpm:{},state:{}\n"), "named by their name:value"),
    "plotter with tabs": (lines("temp: {} *C\trpm: {}\tstate: {}\n"), "named by their name:value"),
    "plotter with spaces": (lines("temp={} rpm={} state={}\n"), "named by their name:value"),
    "serial monitor": (STAMP + HEADER + lines(STAMP + "{},{},{}\n"), "serial monitor's times"),
}


@pytest.mark.parametrize("case", NOTED)
def test_it_reads_like_the_clean_file(look, clean, case):
    content, note = NOTED[case]
    seen = look(content)
    assert (seen.rows, seen.columns) == (40, clean)
    assert note in seen.notes if note else not seen.notes


REFUSED = {
    "short": f"{HEADER}{EARLY}41.2,15\n{LATE}",
    "joined": f"{HEADER}{EARLY}41.2,1541.3,1500,ok\n{LATE}",
    "message": f"{HEADER}{EARLY}brownout detected\n{LATE}",
    "quote": f'{HEADER}{EARLY}41.2,1500,"fa\n' + lines('{},{},"{}"\n', first=25),
    "start": "15,ok\n" + lines("temp:{},rpm:{},state:{}\n"),
    "other header": f"{HEADER}{EARLY}T,N,S\n{LATE}",
    "garbled": f"{HEADER}{EARLY}4#1.2,1500,ok\n{LATE}",
    "zero": f"{HEADER}{EARLY}41.2,15\0{LATE}",
    "gzip": gzip.compress((HEADER + ROWS + "41.2,1500,fault\n").encode(), 0)[:-11],
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_refusal_names_an_option_that_works(look, refusal, clean, case):
    assert " ".join(SKIP) in refusal(REFUSED[case])
    seen = look(REFUSED[case], *SKIP)
    assert (seen.rows, seen.columns) == (40, clean)
    assert "skipped" in seen.notes


@pytest.mark.parametrize(
    ("head", "form", "cut"),
    [
        ("", "{2} 1:{0} 2:{1}\n", "ok 1:99 2:"),
        (
            "@relation r\n@attribute t real\n@attribute n real\n@attribute s {ok,fault}\n@data\n",
            "{},{},{}\n",
            "9,9,fa",
        ),
    ],
    ids=["libsvm", "arff"],
)
def test_other_formats_are_cut_too(look, refusal, head, form, cut):
    whole = look(head + lines(form)).columns
    seen = look(head + lines(form) + cut)
    assert seen.columns == whole and "half written" in seen.notes
    inside = head + lines(form, last=25) + cut + "\n" + lines(form, first=25)
    assert " ".join(SKIP) in refusal(inside)
    assert look(inside, *SKIP).columns == whole


def test_a_whole_last_row_needs_no_line_break(look, clean):
    seen = look(HEADER + ROWS[:-1])
    assert (seen.columns, seen.notes) == (clean, "")


@pytest.mark.parametrize(
    "text",
    [
        "t,rpm\n" + lines("{0},{1}\n") + "41.2,15",
        "rpm,t\n" + lines("{1},{0}\n") + "1500,40.1",
        "rpm,t\n1500,1.25\n" + lines("{1},{0}\n", first=1) + "1500,40.1",
        "rpm,t\n" + lines("{1},{0} C\n") + "1500,4",
    ],
    ids=["out of range", "in range", "as long as another", "before its unit"],
)
def test_a_number_that_looks_cut_is_dropped(look, text):
    assert look(text).rows == 40 and "looks half written" in look(text).notes
    assert look(text + "\n").rows == 41


@pytest.mark.parametrize("every", [6, 30])
def test_a_header_is_dropped_from_words_that_never_follow_themselves(look, every):
    words = [f"{'NSE'[i % 3]}-bay,{['ok', 'fault'][i % 2]}\n" for i in range(60)]
    seen = look("".join("site,state\n" * (i % every == 0) + row for i, row in enumerate(words)))
    assert (seen.rows, seen.names) == (60, ["site", "state"])


@pytest.mark.parametrize("rows", [40, 400])
def test_a_table_of_words_loses_its_repeated_header(look, rows):
    choose = random.Random(2).choice
    words = [f"{choose(['north', 'south'])},{choose(['ok', 'fault'])}\n" for _ in range(rows)]
    header = "site,state\n"
    seen = look("".join([header, *words[:25], header, *words[25:]]))
    assert (seen.rows, seen.columns) == (rows, look(header + "".join(words)).columns)
    assert "repeats of the header were skipped" in seen.notes


def test_a_first_row_of_words_may_recur(look):
    assert look("north,ok\nsouth,fault\n" * 20).rows == 40


def test_text_after_gzip_data_is_not_lost(refusal):
    assert "damaged" in refusal(gzip.compress((HEADER + EARLY).encode()) + b"\0" + LATE.encode())


def test_one_named_row_is_not_a_header(look):
    seen = look("t:1.5,rpm:2\n")
    assert (seen.range("t"), seen.range("rpm")) == ((1.5, 1.5), (2, 2))


def test_rows_with_units_are_not_a_header(look):
    seen = look(lines("{0} C,{1} rpm\n"))
    assert (seen.rows, seen.names) == (40, ["x1", "x2"])


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        (["900 mV", "1.2 V", "950 mV", "1.1 V"], "same unit"),
        (["1A", "2F", "30", "FF"], "0x"),
        (["0", "1", "0", "1", "0", "1", "err", "off", "low", "1"], "--missing"),
    ],
)
@pytest.mark.parametrize("options", [(), ("--use", "v"), ("--target", "v")])
def test_numbers_never_become_categories_silently(fit, cells, advice, options):
    rows = "".join(f"{cells[i % len(cells)]},{t},{s}\n" for i, (t, _, s) in enumerate(CELLS))
    notes = fit("v,t,state\n" + rows, *options)["notes"]
    assert "read as categories" in notes and advice in notes


def test_a_few_sizes_are_classes(fit):
    rows = "".join(f"{t},{0.007 * (1 + (s == 'ok'))}in\n" for t, _, s in CELLS)
    assert fit("t,crack\n" + rows)["classes"] == ["0.007in", "0.014in"]


@pytest.mark.parametrize("options", [(), ("--categorical", "v")])
def test_the_models_types_win(slimelm, fit, put, options):
    rows = "".join(f"{i % 3 * 12}V,{i % 3 + 0.5}\n" for i in range(30))
    fit("v,y\n" + rows, "--nodes", 0, "--direct", "--lambda", 1e-9, *options)
    done = slimelm.json("predict", "model", put("v\n24V\n", "new"))
    assert done["columns"]["prediction"] == pytest.approx([2.5])


def test_serial_numbers_are_not_taken_for_dates(slimelm, fit, put):
    rows = "".join(f"2024-03-{i:02},{i / 2}\n" for i in range(1, 25))
    fit("day,y\n" + rows, "--use", "day")
    assert "serial" in slimelm("predict", "model", put("day\n45352\n", "new"), status=1).stderr
    days = slimelm("predict", "model", put("day\n19783\n", "new"))
    assert "days since 1970" in days.stderr
    assert days.stdout == slimelm("predict", "model", put("day\n2024-03-01\n", "new")).stdout


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_control_characters_do_not_reach_a_terminal(slimelm, fit, options):
    fit(HEADER + ROWS.replace("fault", "\x1b[31m\x9bhot\x7f"))
    words = ["predict", "model", "data", "--proba", "--id", "state"]
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([slimelm.path, *words, *options], cwd=slimelm.folder, stdout=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # at the end of the output
            while piece := os.read(ours, 1 << 16):
                shown += piece
    os.close(ours)
    assert b"hot" in shown and not {"\x1b", "\x9b", "\x7f"} & set(shown.decode())
    assert "\x1b[31m\x9bhot" in slimelm(*words).stdout
