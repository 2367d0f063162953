"""The library's messages, with Python's names in place of the command's."""

import re
from collections.abc import Collection, Mapping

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

# What takes the place of the command's other ways.
_PHRASES = {
    "--no-intercept": "fit_intercept=False",
    "--target": "y",
    "--group COL": "groups",
    "--task anomaly": "SlimELMOutlierDetector",
    "give --task multilabel": "use SlimELMClassifier",
    "out with --ignore": "out of X",
    "--ignore that column": "drop that column",
    "--missing names": "NaN marks",
    "units that the model was trained on": "units that the model was trained on, so give a whole "
    "pipeline to slimelm.export",
    "'slimelm methods'": "slimelm.methods()",
    "'slimelm update'": "partial_fit",
    "see 'eval'": "see evaluate",
}

# Text in quotes is the user's, and is left alone.
_TOKEN = re.compile(
    "|".join(map(re.escape, _PHRASES))
    + r"|(?<!\w)'[^']*'(?!\w)|(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: ([a-z][\w-]*))?"
)


def in_python(message: str, choices: Mapping[str, Collection[str]]) -> str:
    """`choices` holds the words that each option takes, and none for a flag."""

    def replace(match: re.Match[str]) -> str:
        option, word = match.groups()
        if option is None:
            return _PHRASES.get(match[0], match[0])
        name = RENAMED.get(option, option.replace("-", "_"))
        if word in choices.get(option, ()):
            return f"{name}={ {'yes': True, 'no': False}.get(word, word)!r}"
        if not choices.get(option, True) and word != "takes":
            name += "=True"
        return name if word is None else f"{name} {word}"

    return _TOKEN.sub(replace, message.removeprefix("warning: "))
