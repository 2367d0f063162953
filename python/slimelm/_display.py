"""What a notebook shows. Every text of the user's is escaped."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

_LISTED = 12  # names, or rows of a table, before the rest are only counted
_SPLITS = {
    "rows": "rows held out at random",
    "groups": "held-out groups",
    "recordings": "held-out recordings",
    "blocks": "held-out blocks of neighbouring rows",
    "time": "rows later than those trained on",
    "table": "separate rows",
}


def _names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more or "none"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _scores(trial: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name, form in (
        ("accuracy", "Accuracy", ".1%"),
        ("baseline_accuracy", "Always guessing", ".1%"),
        ("log_loss", "Log loss", ".4f"),
        ("relative_rmse", "Relative RMSE", ".4f"),
        ("false_alarms", "Normal rows flagged", ".1%"),
        ("recall", "Anomalies caught", ".1%"),
        ("auc", "AUC", ".4f"),
    ):
        if trial.get(key) is not None:
            yield name, format(trial[key], form)


def _table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """With a header, all columns but the first are of figures."""

    def row(cells: Sequence[str], tag: str) -> str:
        sides = ["left", *["right" if header else "left"] * (len(cells) - 1)]
        tags = [tag if header else "th", *[tag] * (len(cells) - 1)]
        return "<tr>{}</tr>".format(
            "".join(
                f'<{t} style="text-align:{side};padding:2px 8px">{escape(cell)}</{t}>'
                for cell, side, t in zip(cells, sides, tags, strict=True)
            )
        )

    head = f"<thead>{row(header, 'th')}</thead>" if header else ""
    return f"<table>{head}<tbody>{''.join(row(cells, 'td') for cells in rows)}</tbody></table>"


class Summary(dict[str, Any]):
    """What `slimelm inspect --json` prints. A notebook shows it as tables."""

    def _facts(self) -> Iterator[tuple[str, str]]:
        yield "Task", self["task"]
        if self["targets"]:
            yield "Target" + "s" * (len(self["targets"]) > 1), _names(self["targets"])
        if self["classes"]:
            yield "Classes", _names(self["classes"])
        yield "Inputs", _names(self["inputs"])
        if "dynamic" in self:
            settling = self["settling"]
            yield "State", _count(self["state_bytes"], "byte")
            yield "Settling", "starts from rest" if settling is None else _count(settling, "sample")
        elif "window" in self:
            yield "Window", f"{_count(self['window'], 'sample')}, every {self['hop']:,}"
        rows = _count(self["rows"], "window" if self.get("window", 1) > 1 else "row")
        yield "Method", f"{self['method']}, on {rows}"
        nouns = ("features", "feature"), ("nodes", "node"), ("numbers", "number")
        yield "Size", ", ".join(_count(self[key], noun) for key, noun in nouns if self.get(key))
        if "guard" in self:
            yield "False alarms", f"{100 * self['guard']['false_alarms']:.3g}% of normal rows"
        validation = self.get("validation", {})
        yield from _scores(validation)
        if validation.get("split") in _SPLITS:
            yield "Scored on", _SPLITS[validation["split"]]
            yield "Holds for", validation["holds_for"]
        for label, factor in self.get("decision", {}).items():
            if factor != 1:
                yield "Decision", f"the probability of {label} counts {factor:.3g} times"

    def _tables(self) -> Iterator[str]:
        yield _table(self._facts())
        if classes := self.get("validation", {}).get("by_class"):
            worst = sorted(classes, key=lambda label: classes[label]["recall"] or 0)[:_LISTED]
            figures = [
                (
                    label,
                    f"{each['rows']:,.0f}",
                    _percent(each["recall"]),
                    _percent(each["precision"]),
                )
                for label, each in classes.items()
                if label in worst
            ]
            title = "Class" if len(classes) <= _LISTED else "Hardest classes"
            yield _table(figures, (title, "Rows", "Recall", "Precision"))
        if ranked := self["importance"][:_LISTED]:
            rows = [(each["input"], f"{each['share']:.1%}") for each in ranked]
            yield _table(rows, ("Feature" if "window" in self else "Input", "Importance"))

    def _repr_html_(self) -> str:
        style = "display:flex;flex-wrap:wrap;gap:8px 24px;align-items:flex-start"
        # The classes stop MathJax from reading a name's dollar signs as mathematics.
        opening = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">'
        return f"{opening}{''.join(self._tables())}</div>"


class Page(str):
    """The text of a web page. A notebook shows it in a frame, apart from its own styles."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<slimelm report: {len(self):,} characters of HTML>"

    def _repr_html_(self) -> str:
        style = "width:100%;height:640px;border:0"
        return f'<iframe title="Report" sandbox style="{style}" srcdoc="{escape(self)}"></iframe>'
