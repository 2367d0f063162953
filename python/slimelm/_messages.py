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
}

# What takes the place of the command's other ways.
_PHRASES = {
    "--no-intercept": "fit_intercept=False",
    "--target": "y",
    "'slimelm methods'": "slimelm.methods()",
    "'slimelm update'": "partial_fit",
}

# Text in quotes is the user's, and is left alone.
_TOKEN = re.compile(r"(?<!\w)'[^']*'(?!\w)|(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: ([a-z][\w-]*))?")


def in_python(message: str, choices: Mapping[str, Collection[str]]) -> str:
    """`choices` holds the words that each option takes."""

    def replace(match: re.Match[str]) -> str:
        option, word = match.groups()
        if option is None:
            return _PHRASES.get(match[0], match[0])
        name = _PHRASES.get(f"--{option}") or RENAMED.get(option, option.replace("-", "_"))
        if word in choices.get(option, ()):
            return f"{name}={ {'yes': True, 'no': False}.get(word, word)!r}"
        return name if word is None else f"{name} {word}"

    return _TOKEN.sub(replace, message)
