"""The check of the source's structure finds what it is for."""

from pathlib import Path

from tools import check_folders


def sources(**files):
    return {Path("src/base", name.replace("_", ".")): text for name, text in files.items()}


def test_a_circle_of_includes_is_found():
    files = sources(a_h="", b_h="", a_c='#include "base/b.h"\n', b_c='#include "base/a.h"\n')
    assert len(check_folders.circles(files)) == 1
    files[Path("src/base/b.c")] = '#include "base/b.h"\n'
    assert check_folders.circles(files) == []


def test_a_circle_of_calls_behind_one_header_is_found():
    files = sources(
        a_c="int slm_a(void)\n{\n    return slm_b();\n}\n",
        b_c="int slm_b(void)\n{\n    return slm_a();\n}\n",
    )
    assert len(check_folders.circles(files)) == 1
    files[Path("src/base/b.c")] = "int slm_b(void)\n{\n    return 0; /* not slm_a() */\n}\n"
    assert check_folders.circles(files) == []


def test_a_folder_may_use_only_those_above_it():
    assert check_folders.out_of_order(sources(a_c='#include "model/model.h"\n'))
    assert not check_folders.out_of_order(sources(a_c='#include "base/platform/files.h"\n'))


def test_an_optional_stage_is_private():
    def refused(path, header):
        return check_folders.out_of_order({Path("src", path): f'#include "stage/{header}"\n'})

    for path in ("stage/window/a.c", "fit/window/a.c", "report/window.c"):
        assert not refused(path, "window/window.h")
    for path in ("model/a.c", "report/page.c", "stage/guard/a.c", "compile/a.c", "fit/auto/a.c"):
        assert refused(path, "window/window.h")
    assert not refused("model/a.c", "front/front.h")
