"""Decide which student or group of the course a hand-in, or a row of a sheet, belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from relu_riddles.lms.ids import fit_id, numbered_id
from relu_riddles.lms.listed import ListedStudent
from relu_riddles.lms.sheets import letters
from relu_riddles.lms.source import Source
from relu_riddles.lms.systems import systems


class Person(NamedTuple):
    """A student as the gradebook knows them. `lms_id` is one that holds for all assignments."""

    first: str = ""
    last: str = ""
    lms_id: str | None = None
    email: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


class Seat(Struct, frozen=True, omit_defaults=True):
    """What the rosters say of a student for one assignment, with the fields of `ListedStudent`."""

    group: str = ""
    teams: list[str] = []
    key: str = ""
    folder_names: list[str] = []
    status: str = ""


class Named(NamedTuple):
    """Whom a source names: a student, a group, or both. A `stand_in` is on no roster."""

    student: str = ""
    group: str = ""
    stand_in: Person | None = None


class Roster:
    """The students of one assignment, their groups, and whom each of its `sources` names.

    `stand_ins` are the students that were made up for the uploads of this or another assignment.
    They are not among the `people`, so that a roster can take their place.
    """

    def __init__(
        self,
        people: Mapping[str, Person],
        seats: Mapping[str, Seat],
        sources: Iterable[Source] = (),
        stand_ins: Mapping[str, Person] = {},
    ) -> None:
        self.people, self.seats = people, {s: seat for s, seat in seats.items() if s in people}
        self.stand_ins = stand_ins
        self._uploads = [source for source in sources if source.system in systems()]
        self._by_lasting_id = {p.lms_id: student for student, p in people.items() if p.lms_id}
        self._by_key = {seat.key: student for student, seat in self.seats.items() if seat.key}
        self._by_email = {p.email.lower(): student for student, p in people.items() if p.email}
        self._by_name, self._stand_ins_by_name = _by_name(people), _by_name(stand_ins)
        self._keys_by_name: dict[tuple[str, str], set[str]] = defaultdict(set)
        for upload in self._uploads:
            self._keys_by_name[upload.system, _spelling(upload)].add(upload.key)
        self._namesakes = Counter({u.key: letters(u.name) for u in self._uploads}.values())
        self._unmasked = _unmasked(self._uploads)

        self.group_of = {s: g for s, seat in sorted(self.seats.items()) if (g := self._group(seat))}
        self.groups: dict[str, list[str]] = {}
        for student, group in self.group_of.items():
            self.groups.setdefault(group, []).append(student)
        self._groups_by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for group in self.groups:
            for lms in systems().values():
                self._groups_by_name[lms.name, lms.spelling(group)].append(group)

    def named_by(self, source: Source) -> Named:
        if not (lms := systems().get(source.system)):
            known = source.id in self.people
            return Named(source.id if known else self._by_lasting_id.get(source.id, source.id))
        source = self._unmasked.get(source.key, source)
        name = (source.system, _spelling(source))
        groups = self._groups_by_name.get(name, [])
        group = groups[0] if len(groups) == 1 else ""
        if groups and not lms.lasting_ids:
            # The number is a group's, and may be a student's too. Two groups may share a name.
            is_clear = group and len(self._keys_by_name[name]) == 1
            return Named(group=group) if is_clear else self._stand_in(source)
        if student := self._student_of(source):
            return Named(student, group)
        return Named(group=group) if group else self._stand_in(source)

    def contradicts(self, source: Source) -> bool:
        """Whether the assignment's own sheet gives the student of this name another number."""
        lms, named = systems().get(source.system), self._by_name.get(letters(source.name), [])
        if not lms or lms.lasting_ids or not named or not self.named_by(source).stand_in:
            return False
        return not any(self._is_free(student, source.system) for student in named)

    def numbers_otherwise(self, student: str, row: ListedStudent) -> bool:
        """Whether the row has another number than the student has in this assignment."""
        key = self.seats.get(student, Seat()).key
        return key.startswith(f"{row.system}:") and key != row.key

    def students_to_grade(self, rows: Sequence[ListedStudent]) -> list[str | None]:
        """As `students_of`, but an upload with a row's id comes first, even that of a stand-in."""
        uploads, found = {upload.key: upload for upload in self._uploads}, list[str | None]()
        for row, student in zip(rows, self.students_of(rows), strict=True):
            upload = uploads.get(row.key)
            if upload and _fits(row.folder_names, upload.name):
                student = self.named_by(upload).student or student
            found.append(None if student and self.numbers_otherwise(student, row) else student)
        return found

    def students_of(self, rows: Sequence[ListedStudent], by_key: bool = True) -> list[str | None]:
        """The student of each row, or None. A surer match goes first, and nobody gets two rows.

        Without `by_key`, the sheet may be another assignment's, whose numbers mean nothing here.
        """
        namesakes = Counter(letters(row.name) for row in rows)
        found: dict[int, str] = {}
        for match in (
            lambda row: self._by_lms_id(row) if by_key or has_lasting_ids(row.system) else None,
            self._by_own_id,
            lambda row: row.system and self._by_unique_name(row.name, namesakes),
        ):
            used = set(found.values())
            for index, row in enumerate(rows):
                if index in found or not (student := match(row)) or student in used:
                    continue
                own = self._by_lms_id(row) == student
                if own or not has_lasting_ids(row.system) or self._is_free(student, row.system):
                    used.add(found.setdefault(index, student))
        return [found.get(index) for index in range(len(rows))]

    def _group(self, seat: Seat) -> str:
        """A sheet's cell is a group only if an upload bears its name: it may be a sentence."""
        for team in seat.teams:
            system = seat.key.partition(":")[0]
            if (system, systems()[system].spelling(team)) in self._keys_by_name:
                return team
        return seat.group

    def _student_of(self, upload: Source) -> str | None:
        if has_lasting_ids(upload.system):
            known = self._by_lasting_id.get(upload.id)
        else:
            known = self._by_key.get(upload.key)
        if known and _fits(self.seats.get(known, Seat()).folder_names, upload.name, upload.system):
            return known
        own = _own_id(upload)
        by_own_id = own if own in self.people and self._may_be_called(own, upload.name) else None
        candidates = (self._by_unique_name(upload.name, self._namesakes), by_own_id)
        return next((s for s in candidates if s and self._is_free(s, upload.system)), None)

    def _stand_in(self, upload: Source) -> Named:
        student, lasts = _own_id(upload), has_lasting_ids(upload.system)
        same_name = self._stand_ins_by_name.get(letters(upload.name), [])
        if not lasts and len(same_name) == 1 == self._namesakes[letters(upload.name)]:
            student = same_name[0]  # it has another number in each assignment
        elif student in self.people:
            student = f"{upload.system}_{student}"
        lms_id = upload.id if lasts and upload.id.isdecimal() else None
        return Named(student, stand_in=Person(last=upload.name, lms_id=lms_id))

    def _by_lms_id(self, row: ListedStudent) -> str | None:
        if not row.system or has_lasting_ids(row.system):
            return self._by_lasting_id.get(row.lms_id or row.ids[0])
        student = self._by_key.get(row.key)
        known_as = self.seats[student].folder_names if student else []
        anonymous = len(known_as) < 2 or not row.name
        return student if anonymous or _fits(known_as[:1], row.name) else None

    def _by_own_id(self, row: ListedStudent) -> str | None:
        by_email = [self._by_email.get(row.email.lower(), "")] if row.system else []
        for student in (*row.ids, *by_email):
            # An LMS's number can match another student's id by chance.
            by_chance = student == row.lms_id and not self._may_be_called(student, row.name)
            if student in self.people and not by_chance:
                return student
        return None

    def _by_unique_name(self, name: str, namesakes: Counter[str]) -> str | None:
        """The student of this name, if it is unique in the gradebook and in the file."""
        known = self._by_name.get(letters(name), [])
        return known[0] if len(known) == 1 == namesakes[letters(name)] else None

    def _is_free(self, student: str, system: str) -> bool:
        """Whether this LMS does not know the student by an id yet."""
        if has_lasting_ids(system):
            return not self.people[student].lms_id
        return not self.seats.get(student, Seat()).key.startswith(f"{system}:")

    def _may_be_called(self, student: str, name: str) -> bool:
        words = _words(self.people.get(student, Person()).last)
        return not (words and letters(name)) or any(word in letters(name) for word in words)


def has_lasting_ids(system: str) -> bool:
    return system in systems() and systems()[system].lasting_ids


def _spelling(upload: Source) -> str:
    return systems()[upload.system].spelling(upload.name)


def _own_id(upload: Source) -> str:
    return (
        fit_id(upload.id) if has_lasting_ids(upload.system) else numbered_id(upload.name, upload.id)
    )


def _words(name: str) -> list[str]:
    return list(filter(None, map(letters, name.split())))


def _fits(names: Collection[str], written: str, system: str = "") -> bool:
    """Whether a download's name is one of these. One assignment's number is no proof alone."""
    if has_lasting_ids(system) or not names:
        return True
    return any(all(word in letters(written) for word in _words(name)) for name in names)


def _by_name(people: Mapping[str, Person]) -> dict[str, list[str]]:
    """Some systems write the first name first, and others the last."""
    found = defaultdict(list)
    for student, person in people.items():
        words = _words(person.name)
        for spelling in {"".join(words[i:] + words[:i]) for i in range(len(words))}:
            found[spelling].append(student)
    return found


def _unmasked(uploads: Sequence[Source]) -> dict[str, Source]:
    """For the key of an anonymous upload, an upload with a name that has one of its files."""
    named = {(u.system, number): u for u in uploads if u.name for number in u.attachments}
    return {
        upload.key: named[upload.system, number]
        for upload in uploads
        for number in upload.attachments
        if not upload.name and (upload.system, number) in named
    }
