"""The report, as Chromium shows it."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from small_tables import classes, numbers, predictions, save, train

MARKUP = ["<img src=x onerror=alert(1)>", "</title></svg><script>1</script>", "a&amp;b '\""]

# Shows the page in frames of a phone's and a desktop's width, and writes down what they hold.
PROBE = """<!doctype html><meta charset=utf-8>
<iframe width=360 height=800 srcdoc="{page}"></iframe>
<iframe width=1200 height=800 srcdoc="{page}"></iframe><pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(frame => {{
    const d = frame.contentDocument, all = query => [...d.querySelectorAll(query)];
    const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1;
    return {{
      overflow: d.documentElement.scrollWidth - d.documentElement.clientWidth,
      tags: [...new Set(all("*").map(e => e.localName))],
      attributes: [...new Set(all("*").flatMap(e => e.getAttributeNames()))],
      text: d.body.textContent,
      plots: all("svg").map(e => e.getBoundingClientRect().width),
      marks: all("svg").map(e => e.querySelectorAll("circle, path[class^=s]").length),
      clipped: all("svg text").filter(e => !inside(e.getBoundingClientRect(),
        e.closest("svg").getBoundingClientRect())).map(e => e.textContent),
      tables: all("table").map(t => [...t.rows].map(r => [...r.cells].map(
        c => c.textContent.trim()))),
    }};
  }}));
</script>"""


def report(slimelm, data):
    return slimelm("report", "model.json", data, "-o", "-").stdout


def browse(slimelm, data):
    """Checks what every report owes at both widths, and returns what the phone shows."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    probe = slimelm.folder / "probe.html"
    probe.write_text(PROBE.format(page=html.escape(report(slimelm, data))))
    switches = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    switches += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    done = subprocess.run(
        [
            "chromium",
            *switches,
            f"--user-data-dir={slimelm.folder}/p",
            "--dump-dom",
            probe.as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    views = json.loads(html.unescape(re.search(r"<pre>(\[.*?)</pre>", done.stdout, re.S)[1]))
    for view in views:
        assert view["overflow"] == 0 and view["clipped"] == []
        assert not {"script", "img", "link", "iframe"} & set(view["tags"])
        assert not [a for a in view["attributes"] if a in ("src", "href") or a.startswith("on")]
        assert min(view["plots"]) >= 280 and min(view["marks"]) > 0
    return views[0]


def table(view, heading):
    return next(rows[1:] for rows in view["tables"] if rows[0][0].startswith(heading))


def test_a_classifier_whose_names_are_markup(slimelm):
    names = {"x1": MARKUP[0] + "1", "x2": "W" * 200, "y": MARKUP[1]}

    def frame(seed):
        made = classes(labels=MARKUP, seed=seed)
        made.insert(0, "mode", np.resize(["<b>on", "off"], len(made)))
        return made.rename(columns=names)

    train(slimelm, frame(0), "--method", "cp-relm-2")
    test = save(slimelm, frame(1), "<i>test.csv")
    view, scores = browse(slimelm, test), slimelm.json("eval", "model.json", test)
    for text in [*MARKUP, *names.values(), "<b>on", test, "cannot tell whether"]:
        assert text in view["text"]
    assert f"Accuracy{100 * scores['accuracy']:.1f}%" in view["text"]
    assert table(view, "True") == [
        [label, *(str(n or "·") for n in row)]
        for label, row in zip(scores["classes"], scores["confusion"], strict=True)
    ]
    assert table(view, "Input")[0][0] == names["x1"]
    for row in table(view, "Precision"):
        export = slimelm.json(
            "export", "model.json", "--force", "-o", "m.h", "--precision", row[0], "--check", test
        )
        assert row[1] == str(export["bytes"])
        assert row[2:5] == [str(export[k]) for k in ("flash_bytes", "ram_bytes", "instructions")]
        assert row[5] == f"{100 * export['exported_accuracy']:.1f}%"
    assert [row[0] for row in table(view, "Precision")] == ["double", "float", "int16", "int8"]


def test_a_regression_and_its_worst_rows(slimelm):
    train(slimelm, numbers().drop(columns="u"))
    test = numbers(seed=1)
    view = browse(slimelm, save(slimelm, test, "test.csv"))
    errors = (predictions(slimelm, "test.csv").prediction - test.v).abs()
    assert [row[0] for row in table(view, "Where")] == [
        f"line {i + 2}" for i in errors.nlargest(10).index
    ]
    assert [row[0] for row in table(view, "Input")] == ["x2", "x1"]
    assert "Interval coverage" in view["text"]


def test_an_effect_is_the_mean_prediction_with_that_input_set(slimelm):
    frame = numbers().drop(columns="u")
    frame.insert(0, "mode", np.resize(["idle", "run"], len(frame)))
    frame["v"] += 300 * (frame["mode"] == "run")
    train(slimelm, frame)
    page = report(slimelm, "data.csv")
    for mode in ("idle", "run"):
        mean = predictions(
            slimelm, save(slimelm, frame.assign(mode=mode), "t.csv")
        ).prediction.mean()
        assert f"<th>{mode}<td>{mean:.5g}" in page


def test_the_training_rows_are_recognised(slimelm):
    train(slimelm, classes())
    assert "look like the training rows" in report(slimelm, save(slimelm, classes()[::-1], "r.csv"))
    assert "cannot tell" in report(slimelm, save(slimelm, classes(seed=1), "new.csv"))


@pytest.mark.parametrize(
    ("trained", "options", "scored"),
    [
        (numbers(), ("--target", "u,v"), numbers(1)),
        (numbers(), ("--target", "u,v"), numbers().assign(x1=1e300, u=3)),
        (numbers(), ("--nodes", 0), numbers()),
        (classes(), (), classes(5).assign(y="new", x2=None)),
        (classes(600, [f"c{i}" for i in range(50)]), (), classes(99, ["c0", "c1"])),
    ],
    ids=["one row", "extremes", "no inputs", "nothing known", "many classes"],
)
def test_odd_tables_give_a_page_with_no_broken_number(slimelm, trained, options, scored):
    train(slimelm, trained, *options)
    page = report(slimelm, save(slimelm, scored, "test.csv"))
    assert page.endswith("</html>\n") and not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", page)


@pytest.mark.parametrize(
    "options",
    [
        ("--window", 16, "--target", "y"),
        ("--window", 16, "--task", "anomaly", "--ignore", "y"),
        ("--dynamic", "--task", "anomaly", "--ignore", "y"),
    ],
    ids=["classifier", "detector", "dynamic detector"],
)
def test_a_failed_channel_is_named(slimelm, options):
    loud = np.arange(1280) // 160 % 2
    noise = np.random.RandomState(0).normal(size=(len(loud), 2)) * (1 + loud)[:, None]
    frame = pd.DataFrame(noise.round(3), columns=["<u", "v"]).assign(y=np.take(["a", "b"], loud))
    frame["<u"] *= 1 + 3 * loud
    healthy = save(slimelm, frame, "healthy.csv")
    slimelm("train", healthy, "-o", "model.json", "--effort", "low", *options)
    assert "failed" not in report(slimelm, healthy)
    frame.loc[640:, "<u"] = 0.5
    page = report(slimelm, save(slimelm, frame, "stuck.csv"))
    assert re.findall("The channel “(.*?)” had failed", page) == ["&#60;u"]
    causes = re.findall("<td>100<td[^>]*>([^<\n]*)", page)
    assert causes == ["&#60;u (failed)"] * 10 * ("anomaly" in options)
