"""Decide which student of the course an attempt belongs to."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from relu_riddles.course.downloads import Attempt
from relu_riddles.course.gradebook import Person
from relu_riddles.course.ids import fit_id
from relu_riddles.course.store import Imported
from relu_riddles.submission.archive import Damaged


def lms_key(attempt: Attempt) -> str:
    return "" if attempt.system == "zip" else f"{attempt.system}:{attempt.id}"


class Roster:
    def __init__(
        self,
        people: Mapping[str, Person],
        imported: Mapping[str, Imported],
        attempts: Sequence[Attempt],
    ) -> None:
        self._by_key = {f"canvas:{p.lms_id}": student for student, p in people.items() if p.lms_id}
        self._by_key |= {r.lms_key: student for student, r in imported.items() if r.lms_key}
        self._people = people
        self._taken = {(key.partition(":")[0], student) for key, student in self._by_key.items()}
        self._namesakes = Counter({lms_key(a): _letters(a.name) for a in attempts}.values())
        self._claims = Counter(a.id for a in attempts if a.system == "zip")
        self._by_name: dict[str, list[str]] = {}
        for student, person in people.items():
            # Moodle writes the first name first, and Canvas the last.
            for spelling in {_letters(person.name), _letters(person.last + person.first)}:
                self._by_name.setdefault(spelling, []).append(student)

    def student(self, attempt: Attempt) -> str:
        if attempt.system == "zip":
            if not attempt.id or fit_id(attempt.id) != attempt.id:
                raise Damaged(f"names the student {attempt.id[:80]!r}, which cannot be an id")
            if self._claims[attempt.id] > 1:
                raise Damaged("shares its id with another zip in there. Import the right one alone")
            return attempt.id
        if known := self._by_key.get(lms_key(attempt)) or self._by_own_name(attempt):
            return known
        if (own := _new_id(attempt)) in self._people and not self._may_be(own, attempt):
            raise Damaged(
                f"has the id {own}, which is that of another student in the gradebook. Say whose "
                f"it is with `nbgrader db student add ID --lms-user-id={own}`"
            )
        return own

    def _may_be(self, student: str, attempt: Attempt) -> bool:
        """An LMS's number can be another student's id by chance."""
        if (attempt.system, student) in self._taken:
            return False
        words = list(filter(None, map(_letters, self._people[student].last.split())))
        name = _letters(attempt.name)
        return not (words and name) or any(word in name for word in words)

    def _by_own_name(self, attempt: Attempt) -> str | None:
        """Only where it is one student's, both in the gradebook and in the download."""
        name = _letters(attempt.name)
        known = self._by_name.get(name, [])
        if name and len(known) == 1 == self._namesakes[name]:
            return None if (attempt.system, known[0]) in self._taken else known[0]
        return None


def _new_id(attempt: Attempt) -> str:
    """Moodle's number is not the user's, and means nothing to an instructor without the name."""
    if attempt.system == "canvas":
        return fit_id(attempt.id)
    return fit_id(f"{fit_id(attempt.name[:40]) or 'participant'}_{attempt.id}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold()))
