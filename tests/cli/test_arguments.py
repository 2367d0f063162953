"""Parsing, help, the man page and the completions."""

import re
import shutil
import subprocess

import pytest
from small_tables import QUICK, classes, save


def commands(slimelm):
    return re.findall(r"^  (\w+)  ", slimelm("--help").stdout, re.M)


def flags(slimelm, command):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", slimelm(command, "--help").stdout, re.M)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("trian", "did you mean 'train'?"),
        ("evaluate", "did you mean 'eval'?"),
        ("frobnicate", "see 'slimelm --help'"),
        ("train", "DATA is missing"),
        ("train d", "-o MODEL is missing"),
        ("export d e -o m", "unexpected argument 'e'"),
        ("train d -o m --lamda 1", "unknown option --lamda; did you mean --lambda?"),
        ("train d -o m --nod 5", "unknown option --nod; did you mean --nodes?"),
        ("train d -o m --nod=5", "unknown option --nod; did you mean --nodes?"),
        ("train d -o m -nodes 5", "unknown option -nodes; did you mean --nodes?"),
        ("train d -o m --s", "unknown option --s"),
        ("train d -o m -x", "unknown option -x"),
        ("train d -o m --proba", "option of 'predict', not of 'train'"),
        ("train d -o m --nodes", "--nodes needs a value"),
        ("train d -o --json", "-o needs a value"),
        ("train d -o m --nodes 1.5", "whole number"),
        ("train d -o m --nodes 1,2", "whole number"),
        ("train d -o m --direct=yes", "--direct takes no value"),
        ("eval m d -o f", "-o"),
        ("predict m d --interval 90", "between 0 and 1"),
        ("predict - -", "only one file"),
        ("--generate fish", "man, bash, zsh or runtime"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(slimelm, words, message):
    done = slimelm(*words.split(), status=2)
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert done.stdout == "" and not list(slimelm.folder.iterdir())


def test_spellings_order_and_repeats(slimelm):
    save(slimelm, classes(), "-data.csv")
    expected = slimelm("train", "./-data.csv", *QUICK, "-o", "-").stdout
    words = ["train", "--nodes", "wrong", "-o-", "--method=relm", "--nodes=12", "--", "-data.csv"]
    assert slimelm(*words).stdout == expected
    piped = (slimelm.folder / "-data.csv").read_text()
    assert slimelm("train", "-", *QUICK, "--output", "-", input=piped).stdout == expected


def test_help(slimelm):
    assert slimelm(status=2).stderr == slimelm("--help").stdout == slimelm("help").stdout
    assert re.fullmatch(r"slimelm \d+\.\d+\.\d+\n", slimelm("--version").stdout)
    assert {"train", "predict", "eval", "cv", "compare"} <= set(commands(slimelm))
    for command in commands(slimelm):
        text = slimelm(command, "-h").stdout
        assert text == slimelm("help", command).stdout
        examples = re.findall(rf"^  slimelm ({command}.*)", text, re.M)
        assert examples
        # Each is accepted, and gets as far as looking for its files.
        for example in examples:
            done = slimelm(*example.split(), status=int(command != "methods"))
            assert command == "methods" or "No such file" in done.stderr


def need(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


def test_the_man_page_is_clean_and_complete(slimelm):
    done = subprocess.run(
        [need("groff"), "-man", "-ww", "-Tascii", "-P-cbou"],
        input=slimelm("--generate", "man").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stderr == ""
    entries = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)(?: |$)", done.stdout, re.M))
    for command in commands(slimelm):
        assert f"slimelm {command}" in done.stdout
        assert set(flags(slimelm, command)) - {"--help"} <= entries


def test_bash_completes(slimelm):
    script = slimelm("--generate", "bash").stdout
    script += 'COMP_WORDS=(slimelm "$@"); COMP_CWORD=$#; _slimelm; echo "${COMPREPLY[@]}"'

    def complete(*words):
        return subprocess.check_output(["bash", "-c", script, "bash", *words], text=True).split()

    assert complete("pre") == ["predict"]
    assert complete("predict", "--") == flags(slimelm, "predict")
    assert complete("train", "--method", "cp-r") == ["cp-relm-1", "cp-relm-2"]
    assert complete("train", "--activation", "=", "t") == ["tanh"]
    assert complete("train", "da") == []  # left to the shell, which offers files


ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -uD; slimelm() { echo "<$*>" }'
for line; do
    zpty -w shell "slimelm $line"
    zpty -r shell answer '*<[a-z]*>*'
    print -r -- $answer
done
zpty -d shell
"""


def test_zsh_completes(slimelm):
    (slimelm.folder / "_slimelm").write_text(slimelm("--generate", "zsh").stdout)
    save(slimelm, classes(5))
    typed = ["pre\t", "train da\t--activ\tta\t", "cv data.csv --method sbe\t"]
    shown = subprocess.check_output(
        [need("zsh"), "-fc", ZSH, "zsh", *typed], cwd=slimelm.folder, text=True, timeout=60
    )
    assert re.findall(r"<([a-z].*?)>", shown) == [
        "predict",
        "train data.csv --activation=tanh",
        "cv data.csv --method sbelm",
    ]
