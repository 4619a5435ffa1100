"""An error as one line, in the shell's terms where the library has Python's or C's."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lanekit._shell.arguments import Arguments

NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?")
"""What looks like a number, for advice."""

_BAD_WORD = re.compile(r", line (?P<line>\d+): `(?P<word>.*)` is not (?P<rule>a label|an entry)")
"""How the reader of libffm text refuses a word."""

_PHRASES = {
    r" \(os error \d+\)": "",
    # A cell's own error has named its column.
    r"^column .+?( must hold numbers, as in fitting)?: (?=.+, line \d+, column )": "",
    r"without `normalize`": "with --no-norm",
    r"^(\d+) fields are too many (at `latent_dim` \d+)\..*": r"\1 columns are too many \2",
    r"`values` is (too large for this model); it must": r"the values are \1; they must",
}


def describe(error: Exception, given: Arguments | None) -> str:
    text = str(error)
    if isinstance(error, MemoryError):
        text = f"out of memory: {text}" if text else "out of memory"
    elif isinstance(error, OSError) and error.strerror:
        # The errors of files have been worded where they arose, so this one is stdout's.
        text = f"cannot write {error.filename or 'stdout'}: {error.strerror}"
    elif given is not None and (bad := _BAD_WORD.search(text)):
        text += _advice(bad, given)
    elif given is not None:
        for pattern, phrase in _PHRASES.items():
            text = re.sub(pattern, phrase, text)
        # The entries of a file stand in backquotes too, but those have colons.
        text = re.sub(r"`([a-z_]+)`", lambda setting: given.flag(setting[1]), text)
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in text)


def _advice(bad: re.Match[str], given: Arguments) -> str:
    """What to do if libffm text has a word that a regression or a CSV file could have."""
    may_be_csv = bad["line"] == "1" and ":" not in bad["word"]
    if given.command == "predict" or given.earlier is not None:
        return "; a model of libffm text takes no CSV" * may_be_csv
    is_number = bad["rule"] == "a label" and NUMBER.fullmatch(bad["word"])
    advice = "; to predict a number, add --regression" * bool(is_number and not given.regression)
    return advice + "; for a CSV file, add --label COLUMN" * may_be_csv


def quoted(text: str) -> str:
    """As much of a user's text as a message shows."""
    return repr(text if len(text) <= 60 else text[:60] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    more = f" and {len(texts) - most:,} more" * (len(texts) > most)
    return ", ".join(map(quoted, texts[:most])) + more
