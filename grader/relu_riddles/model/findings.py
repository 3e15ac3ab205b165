"""A finding tells the student why a check did not pass, and what to try."""

import traceback
from enum import StrEnum

from msgspec import Struct

from relu_riddles.common.text import printable


class Kind(StrEnum):
    """The kinds of finding that change what the grader does next."""

    OTHER = ""
    NOT_ATTEMPTED = "not attempted"
    UNREADABLE = "unreadable"
    TOO_COSTLY = "too costly"
    UNPROVED = "not proved"
    GRADER_FAULT = "grader fault"
    TIME_LIMIT = "time limit"
    MEMORY_LIMIT = "memory limit"
    DISK_LIMIT = "disk limit"


class Finding(Struct, frozen=True):
    """What happened, and what to try.

    `label` names the mistake, so that the class report can count it. It is free text and decides
    nothing. `traceback` is kept for the instructor when the grader itself has failed.
    """

    cause: str
    advice: str = ""
    label: str = ""
    kind: Kind = Kind.OTHER
    traceback: str = ""

    @property
    def message(self) -> str:
        return f"{self.cause} {self.advice}".strip()

    @property
    def undecided(self) -> bool:
        """Whether it leaves a check with no score, so that the instructor must look."""
        return self.kind in (Kind.UNREADABLE, Kind.TOO_COSTLY, Kind.UNPROVED, Kind.GRADER_FAULT)


class Refusal(Exception):
    """Raised when there is no network to judge. Its finding tells the student why."""

    def __init__(
        self, cause: str, advice: str = "", label: str = "", kind: Kind = Kind.OTHER
    ) -> None:
        super().__init__(cause)
        self.finding = Finding(cause, advice, label, kind)


def unreadable(cause: str, advice: str = "Save the file again, and hand it in again.") -> Finding:
    """The finding for work that may exist but could not be read."""
    return Finding(cause, advice, kind=Kind.UNREADABLE)


def grader_fault(error: BaseException | str) -> Finding:
    """The finding for a failure of the grader itself."""
    what = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
    return Finding(
        f"The grader failed here. That is not the student's fault ({printable(what, 300)}).",
        "Please tell your instructor.",
        kind=Kind.GRADER_FAULT,
        traceback="" if isinstance(error, str) else "".join(traceback.format_exception(error)),
    )


def too_precise() -> Refusal:
    """The refusal of a network whose numbers are too long for exact arithmetic."""
    return Refusal(
        "Multiplied out exactly, the network's weights pass the limit on their length, so the "
        "grader cannot evaluate it.",
        "Use fewer layers in a row, or weights that are closer in size.",
        kind=Kind.TOO_COSTLY,
    )
