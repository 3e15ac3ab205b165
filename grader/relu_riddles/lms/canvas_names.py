"""Read the names in a Canvas download: `<name>[_LATE]_<user id>_<upload id>_<file>`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname
from statistics import median_low
from typing import NamedTuple

_ANONYMOUS = re.compile(r"(LATE_)?(anon_[^\W_]+)_(?:(\d{1,18})_)?(.+)")
_ENTRY = re.compile(r"(.*?)(_LATE|_late)?_(\d{1,18})_((?:text|link)\.html)")
_DATE = r"20\d\d_\d\d?_\d\d?(?!\d)"
# A lookahead finds every place where the two numbers could stand.
_NUMBERS = re.compile(rf"(?=_(?!{_DATE})(\d{{1,18}})_(\d{{1,18}})_(.+))")
_RESUBMITTED = re.compile(r"(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})+(?=\.\w+$)")


class CanvasName(NamedTuple):
    """What Canvas's name for a file says. A later upload has a higher `number`."""

    name: str
    id: str
    late: bool
    number: int
    file: str

    @property
    def is_entry(self) -> bool:
        """Whether it is a text or a link in place of an upload."""
        return not self.number and self.file in ("text.html", "link.html")


def read_names(paths: Sequence[str]) -> dict[str, CanvasName]:
    """Read the names of one zip's files, and return those that Canvas has named, by path."""
    readings = {path: found for path in paths if (found := _readings(basename(path)))}
    # A student's or a file's own name may hold numbers too. The uploads of one assignment have
    # similar numbers, and as a rule the highest in a name.
    certain = [found[0].number for found in readings.values() if len(found) == 1]
    certain = list(filter(None, certain))
    usual = median_low(certain) if certain else 10**18
    named = {p: min(found, key=lambda n: abs(n.number - usual)) for p, found in readings.items()}

    # Some names fit by chance: Canvas gives an id one name, and makes no folders for other files.
    names = defaultdict(set)
    for reading in named.values():
        names[reading.id].add(reading.name)
    others = Counter(dirname(path) for path in paths if path not in named and dirname(path))
    fitting = Counter(map(dirname, named))
    return {
        path: reading
        for path, reading in named.items()
        if len(names[reading.id]) == 1 and fitting[dirname(path)] > others[dirname(path)]
    }


def as_uploaded(file: str) -> str:
    """The name without the number that Canvas adds to one that it has seen before."""
    return _RESUBMITTED.sub("", file)


def _readings(base: str) -> list[CanvasName]:
    if match := _ANONYMOUS.fullmatch(base):
        return [CanvasName("", match[2], bool(match[1]), int(match[3] or 0), match[4])]
    found = []
    for match in _NUMBERS.finditer(base):
        lead = base[: match.start()]
        name = re.sub("_(LATE|late)$", "", lead)
        found.append(CanvasName(name, match[1], name != lead, int(match[2]), match[3]))
    if match := _ENTRY.fullmatch(base):
        found.append(CanvasName(match[1], match[3], bool(match[2]), 0, match[4]))
    return [reading for reading in found if reading.late] or found
