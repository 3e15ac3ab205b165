"""Decide which student of the course an upload, or a row of a sheet, belongs to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from relu_riddles.lms import moodle
from relu_riddles.lms.downloads import Upload
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import Listed
from relu_riddles.lms.sheets import letters
from relu_riddles.submission.archive import Damaged


class Person(NamedTuple):
    """A student as the gradebook knows them. `lms_id` is Canvas's."""

    first: str = ""
    last: str = ""
    lms_id: str | None = None
    email: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


class Matcher:
    """The students of a course, with their `groups` and the LMS's `keys` for this assignment."""

    def __init__(
        self,
        people: Mapping[str, Person],
        keys: Mapping[str, str],
        groups: Mapping[str, Sequence[str]],
    ) -> None:
        self._people = people
        self._by_key = {**keys, **{f"canvas:{p.lms_id}": s for s, p in people.items() if p.lms_id}}
        self._taken = {(key.partition(":")[0], student) for key, student in self._by_key.items()}
        self._by_email = {p.email.lower(): student for student, p in people.items() if p.email}
        self._by_group, self._by_name = defaultdict(list), defaultdict(list)
        for group, members in groups.items():
            self._by_group[letters(group)].append(members)
        for student, person in people.items():
            for spelling in _spellings(person.name):
                self._by_name[spelling].append(student)

    def of_rows(self, rows: Sequence[Listed]) -> list[str | None]:
        """The student of each row, or None. A surer match goes first, and nobody gets two rows."""
        namesakes = Counter(letters(row.name) for row in rows)
        found: dict[int, str] = {}
        for match in (
            lambda row: self._by_key.get(row.key or f"canvas:{row.ids[0]}"),
            self._by_own_id,
            lambda row: row.key and self._by_own_name(row.key, row.name, namesakes),
        ):
            used = set(found.values())
            for index, row in enumerate(rows):
                if index not in found and (student := match(row)) and student not in used:
                    used.add(found.setdefault(index, student))
        return [found.get(index) for index in range(len(rows))]

    def of_upload(self, upload: Upload, namesakes: Counter[str]) -> str:
        """The student of an upload, who may be a new one. For a group, one of its members."""
        if upload.system == "zip":
            if not upload.id or fit_id(upload.id) != upload.id:
                raise Damaged(f"names the student {upload.id[:80]!r}, which cannot be an id")
            return upload.id
        groups = self._by_group.get(letters(upload.name), [])
        if upload.system == "moodle" and len(groups) == 1:
            return groups[0][0]  # the number is the group's, and may match a participant's
        if not upload.id or (upload.system == "moodle" and groups):
            raise Damaged(
                "is from Moodle's students without a group, or from one of two groups with the "
                "same name, so it does not say whose it is"
            )
        known = self._by_key.get(upload.key)
        if known and (upload.system == "canvas" or self._may_be_called(known, upload.name)):
            return known
        if named := self._by_own_name(upload.key, upload.name, namesakes):
            return named
        canvas = upload.system == "canvas"
        own = fit_id(upload.id) if canvas else moodle.participant_id(upload.name, upload.id)
        fits = self._is_free(own, upload.key) and self._may_be_called(own, upload.name)
        if own in self._people and not (fits or any(own in members for members in groups)):
            raise Damaged(
                f"has the id {own}, which is that of another student in the gradebook. Say whose "
                f"it is with `nbgrader db student add ID --lms-user-id={own}`"
            )
        return own

    def _by_own_id(self, row: Listed) -> str | None:
        by_email = [self._by_email.get(row.email.lower(), "")] if row.key else []
        for student in (*row.ids, *by_email):
            # An LMS's number can match another student's id by chance.
            by_chance = row.key.endswith(f":{student}") and student in self._people
            if by_chance and not self._may_be_called(student, row.name):
                continue
            if student in self._people and self._is_free(student, row.key):
                return student
        return None

    def _by_own_name(self, key: str, name: str, namesakes: Counter[str]) -> str | None:
        """The student of this name, if it is unique in the gradebook and in the file."""
        known = self._by_name.get(letters(name), [])
        unique = letters(name) and len(known) == 1 == namesakes[letters(name)]
        return known[0] if unique and self._is_free(known[0], key) else None

    def _is_free(self, student: str, key: str) -> bool:
        """Whether this LMS does not know the student by another id."""
        return (key.partition(":")[0], student) not in self._taken

    def _may_be_called(self, student: str, name: str) -> bool:
        words = list(filter(None, map(letters, self._people.get(student, Person()).last.split())))
        return not (words and letters(name)) or any(word in letters(name) for word in words)


def namesakes_among(uploads: Iterable[Upload]) -> Counter[str]:
    return Counter({upload.key: letters(upload.name) for upload in uploads}.values())


def _spellings(name: str) -> set[str]:
    """Moodle writes the first name first, and Canvas the last."""
    words = name.split()
    return {letters("".join(words[start:] + words[:start])) for start in range(len(words))}
