"""Decide which student of the course an attempt belongs to."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from relu_riddles.lms.downloads import Upload
from relu_riddles.lms.ids import fit_id
from relu_riddles.submission.archive import Damaged


class Person(NamedTuple):
    """A student as the gradebook knows them."""

    first: str = ""
    last: str = ""
    lms_id: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


def lms_key(upload: Upload) -> str:
    return "" if upload.system == "zip" else f"{upload.system}:{upload.id}"


class Roster:
    """The students of a course. `lms_keys` gives the `lms_key` of each one's earlier upload."""

    def __init__(
        self,
        people: Mapping[str, Person],
        lms_keys: Mapping[str, str],
        uploads: Sequence[Upload],
    ) -> None:
        self._by_key = {f"canvas:{p.lms_id}": student for student, p in people.items() if p.lms_id}
        self._by_key |= {key: student for student, key in lms_keys.items() if key}
        self._people = people
        self._taken = {(key.partition(":")[0], student) for key, student in self._by_key.items()}
        self._namesakes = Counter({lms_key(a): _letters(a.name) for a in uploads}.values())
        self._claims = Counter(a.id for a in uploads if a.system == "zip")
        self._by_name: dict[str, list[str]] = {}
        for student, person in people.items():
            # Moodle writes the first name first, and Canvas the last.
            for spelling in {_letters(person.name), _letters(person.last + person.first)}:
                self._by_name.setdefault(spelling, []).append(student)

    def student(self, upload: Upload) -> str:
        if upload.system == "zip":
            if not upload.id or fit_id(upload.id) != upload.id:
                raise Damaged(f"names the student {upload.id[:80]!r}, which cannot be an id")
            if self._claims[upload.id] > 1:
                raise Damaged("shares its id with another zip in there. Import the right one alone")
            return upload.id
        if known := self._by_key.get(lms_key(upload)) or self._by_own_name(upload):
            return known
        if (own := _new_id(upload)) in self._people and not self._may_be(own, upload):
            raise Damaged(
                f"has the id {own}, which is that of another student in the gradebook. Say whose "
                f"it is with `nbgrader db student add ID --lms-user-id={own}`"
            )
        return own

    def _may_be(self, student: str, upload: Upload) -> bool:
        """Whether the upload may be this student's. An LMS's number can match an id by chance."""
        if (upload.system, student) in self._taken:
            return False
        words = list(filter(None, map(_letters, self._people[student].last.split())))
        name = _letters(upload.name)
        return not (words and name) or any(word in name for word in words)

    def _by_own_name(self, upload: Upload) -> str | None:
        """The student of this name, if it is unique in the gradebook and in the download."""
        name = _letters(upload.name)
        known = self._by_name.get(name, [])
        if name and len(known) == 1 == self._namesakes[name]:
            return None if (upload.system, known[0]) in self._taken else known[0]
        return None


def _new_id(upload: Upload) -> str:
    """Make an id for a new student. Moodle's number means nothing without the name."""
    if upload.system == "canvas":
        return fit_id(upload.id)
    return fit_id(f"{fit_id(upload.name[:40]) or 'participant'}_{upload.id}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold()))
