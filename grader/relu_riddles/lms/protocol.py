"""What a course needs to know of a learning management system. Each has a file in `systems/`."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple, Protocol

from relu_riddles.lms.listed import ListedStudent
from relu_riddles.lms.sheets import Sheet
from relu_riddles.lms.source import Source
from relu_riddles.submission.archive import Member


class NamedFile(NamedTuple):
    """A file of a download: what its name says, and the `names` that its owner may have given it.

    It gets the first of these that a later file of the same upload has not taken.
    """

    source: Source
    names: list[str]


class Grade(NamedTuple):
    """What a row of the sheet gets, and what the instructor must know about it."""

    value: float
    warnings: Sequence[str] = ()


class GradeSheet(Protocol):
    """The LMS's own table of one assignment's grades, which is filled in for upload."""

    students: list[ListedStudent]
    maximum: float
    how_to_upload: str

    def why_dropped(self, student: ListedStudent) -> str:
        """Why the LMS would take no grade in this row, or "" if it would."""

    def grade(self, student: ListedStudent, score: float) -> Grade:
        """The grade for a score on the LMS's scale."""

    def filled(self, grades: Mapping[int, float]) -> bytes:
        """The sheet to upload, with these grades by the numbers of their lines."""

    def feedback_name(
        self, student: ListedStudent | None, uploads: Sequence[Source], team: Source | None
    ) -> str | None:
        """The name that leads a feedback file to this student, and to nobody outside their group.

        `uploads` are theirs or their group's in this LMS, and `team` is one that names the group.
        """


class Lms(Protocol):
    """With `lasting_ids`, a download's id is a student's, and holds for all assignments.

    Otherwise it holds for one assignment, and is a group's where the name beside it is. An LMS
    that `marks_its_names` with a word of its own goes first, as no name fits it by chance.
    """

    name: str
    lasting_ids: bool
    marks_its_names: bool
    sheet_title: str
    how_to_get_sheet: str

    def read_download(
        self, members: Sequence[Member], known_ids: Container[str]
    ) -> Mapping[str, NamedFile | str]:
        """The files that this LMS has named, by path. A string says why an owner is not known."""

    def spelling(self, group: str) -> str:
        """What a group's name has in common with the way that a download writes it."""

    def is_sheet(self, sheet: Sheet) -> bool: ...

    def students(self, sheet: Sheet) -> list[ListedStudent]: ...

    def grade_sheet(self, sheet: Sheet, assignment: str, column: str | None) -> GradeSheet: ...
