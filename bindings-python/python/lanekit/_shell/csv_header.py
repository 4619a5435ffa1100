"""Finds the columns of a CSV file by their names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from unicodedata import normalize

from lanekit._shell.csv_file import CsvFile
from lanekit._shell.messages import NUMBER, listed, quoted


class Header:
    """Padding and case count only where they tell two names apart."""

    def __init__(self, file: CsvFile) -> None:
        self.file, self.names = file, [name.strip() for name in file.names]
        self.where = f"{file.path}, line {file.first_line}"
        self._exact, self._loose = _places(file.names), _places(list(map(_loosely, file.names)))

    def find(self, name: str) -> int | None:
        places = self._exact.get(name) or self._loose.get(_loosely(name), [])
        if len(places) > 1:
            raise ValueError(f"{self.where}: {len(places)} columns are named {quoted(name)}")
        return places[0] if places else None

    def require(self, name: str, purpose: str) -> int:
        if (place := self.find(name)) is not None:
            return place
        problem = f"no column {quoted(name)} for {purpose}"
        if not self.file.has_header:
            raise ValueError(f"{self.where}: {problem}; they are 0 to {len(self.names) - 1}")
        advice = ""
        if len(self.names) == 1:
            advice = "; the file must be CSV and start with its header, and may need --delimiter"
        elif name.isdecimal() or any(map(NUMBER.fullmatch, self.names)):
            advice = "; if that is data, add --no-header, and count the columns from 0"
        raise ValueError(f"{self.where}: {problem} among {listed(self.names)}{advice}")

    def all_but(self, others: Collection[int | None]) -> list[int]:
        """A column without a name is a DataFrame's index, or follows a delimiter at the end."""
        named = [name for name in self.names if name]
        if all(map(NUMBER.fullmatch, named)) and set(named) != set(map(str, range(len(named)))):
            raise ValueError(f"{self.where}: the header has only numbers; add --no-header")
        places = [at for at, name in enumerate(self.names) if name and at not in others]
        for name, own in _places([self.names[at] for at in places]).items():
            if len(own) > 1:
                raise ValueError(f"{self.where}: {len(own)} columns are named {quoted(name)}")
        if not places:
            raise ValueError(f"{self.where}: no column is left for the features")
        return places


def _loosely(name: str) -> str:
    return normalize("NFC", name.strip()).casefold()


def _places(names: Sequence[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, name in enumerate(names):
        places[name].append(at)
    return places
