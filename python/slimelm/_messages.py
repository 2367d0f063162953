"""Python's names for the options and commands that the library's messages mention."""

from collections.abc import Mapping

# The options that have another name here, by the library's name.
RENAMED = {
    "lambda": "alpha",
    "seed": "random_state",
    "threads": "n_jobs",
    "no-intercept": "fit_intercept",
    "weights": "sample_weight",
    "group": "groups",
    "validate": "eval_set",
}

# What takes the place of an option, or of one of its values, that is no parameter here.
_INSTEAD: dict[tuple[str, str | None], str] = {
    ("no-intercept", "yes"): "fit_intercept=False",
    ("target", None): "y",
    ("ignore", None): "drop it from X",
    ("missing", None): "NaN",
    ("task", "anomaly"): "SlimELMOutlierDetector",
    ("task", "multilabel"): "SlimELMClassifier",
}

_COMMANDS = {"methods": "slimelm.methods()", "update": "partial_fit", "eval": "evaluate"}


def spell(part: str | Mapping[str, str]) -> str:
    """One of the parts that slimelm_message_parts gives."""
    if isinstance(part, str):
        return part
    if "command" in part:
        return _COMMANDS.get(part["command"], f"'slimelm {part['command']}'")
    option, value = part["option"], part.get("value")
    name = RENAMED.get(option, option.replace("-", "_"))
    if value is not None:
        name += f"={ {'yes': True, 'no': False}.get(value, value)!r}"
    return _INSTEAD.get((option, value), name)
