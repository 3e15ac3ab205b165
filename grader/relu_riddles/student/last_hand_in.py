"""Remember a folder's last hand-in, to tell the student when the next one scores less."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from relu_riddles.common.disk import write_whole
from relu_riddles.common.text import number, one_line
from relu_riddles.model.report import Report

_FILE = ".riddles-last-hand-in.json"


class _Record(Struct):
    version: Literal[1]
    time: str
    scores: dict[str, float]


def remember(folder: Path, report: Report, time: str) -> None:
    with suppress(OSError):  # the work is handed in all the same
        write_whole(folder / _FILE, msgspec.json.encode(_Record(1, time, _scores(report))))


def losses(folder: Path, report: Report) -> list[str]:
    """A warning, if any riddle scores less than it did in the last hand-in."""
    try:
        last = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Record)
    except (OSError, msgspec.DecodeError):
        return []
    now = _scores(report)
    fallen = ", ".join(
        f"{riddle} had {number(then)} points and now has {number(now.get(riddle, 0))}"
        for riddle, then in last.scores.items()
        if now.get(riddle, 0) < then
    )
    if not fallen:
        return []
    where = "" if report.score < sum(last.scores.values()) else " on some riddles"
    return [
        one_line(
            f"This scores less{where} than your last hand-in from this folder, at {last.time}: "
            f"{fallen}. Only your last hand-in counts, so it must hold all your best answers."
        )
    ]


def _scores(report: Report) -> dict[str, float]:
    return {riddle: sum(c.score for c in checks) for riddle, checks in report.by_riddle().items()}
