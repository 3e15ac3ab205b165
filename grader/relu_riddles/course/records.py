"""The kinds of record in a course's store. Times are in UTC, as nbgrader has them."""

from datetime import datetime, timedelta
from hashlib import sha256

import msgspec
from msgspec import Struct

from relu_riddles.lms.source import Source


class Received(Struct, frozen=True, omit_defaults=True):
    """A hand-in as the course received it. It is never changed or deleted.

    `work` is the digest of its files, and `label` says where it was found. `stamp` is nbgrader's
    time, and `secret` is nbgrader's key to its feedback. A person's edit in `submitted/` is a copy
    of the hand-in `edit_of`, and takes the place of the work that it `overwrote`. An earlier
    release may have given it to a `student`, or have `replaced` it.
    """

    work: str
    source: Source
    label: str = ""
    stamp: datetime | None = None
    bad_stamp: bool = False
    has_text_entry: bool = False
    secret: str = ""
    edit_of: str = ""
    overwrote: str = ""
    student: str = ""
    replaced: bool = False

    @property
    def id(self) -> str:
        """The same for a hand-in that arrives again, wherever it was found."""
        return sha256(msgspec.json.encode(msgspec.structs.replace(self, label=""))).hexdigest()


class Choice(Struct, frozen=True):
    """The instructor's word that a hand-in counts, given when the store had `known` of them."""

    hand_in: str
    known: int


class Grading(Struct, frozen=True):
    """The last grading of one work. `scores` are by grade cell, with None where there is none.

    `rules` is the digest of the checks. `grader` covers the program too, and is "" after a fault.
    `written` has the digest of the answer in each cell that a person marks, and `student_ids` are
    the ids whose given networks the work answers for. It was graded as this `student`'s.
    """

    scores: dict[str, float | None]
    attention: list[str]
    rules: str
    grader: str
    written: dict[str, str] = {}
    student_ids: list[str] = []
    student: str = ""


class ManualScore(Struct, frozen=True):
    """A score that was entered by hand for this `work`, when the check had these `points`.

    It names a `group` if it holds for the other members too.
    """

    score: float
    work: str
    points: float
    group: str = ""


class Posted(Struct, frozen=True, omit_defaults=True):
    """What we last put into the gradebook for a student, to tell a person's changes from ours.

    `work` is the last that the formgrader showed, of the `hand_in`, and `notebook` is the digest
    of that page. The student's manual scores hold for the group that they `speak_for`. We `asked`
    to confirm the manual scores of some cells, and `withheld` those of cells without points. We
    wanted a flag for the reasons `flagged_for`, and `own_flag` says that it is ours to clear.
    """

    work: str = ""
    hand_in: str = ""
    notebook: str = ""
    speak_for: str = ""
    asked: list[str] = []
    withheld: list[str] = []
    flagged_for: list[str] = []
    own_flag: bool = False
    extension: timedelta | None = None


class Tally(Struct, frozen=True):
    """A student's scores with these `works`, by grade cell and in all. None is no score."""

    scores: dict[str, float | None]
    final: float | None
    works: list[str]
