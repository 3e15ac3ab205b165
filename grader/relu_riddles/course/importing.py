"""Take in the work in zips. Importing only adds, so the order of the zips does not matter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from relu_riddles.common.text import counted, one_line
from relu_riddles.course import folders
from relu_riddles.course.counting import Owned, Standing, each_owner
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Received
from relu_riddles.course.settling import changing, settle
from relu_riddles.course.state import roster_of
from relu_riddles.lms.downloads import Download, Upload
from relu_riddles.lms.matching import Roster
from relu_riddles.lms.source import ZIP, Source
from relu_riddles.model.settings import Limits
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.files import Reader, Unreadable
from relu_riddles.submission.names import TEXT_ENTRY, is_zip


@dataclass
class Intake:
    """The result of an import. `added` holds an owner, the source's name, and what follows."""

    added: list[tuple[str, str, str]] = field(default_factory=list)
    unchanged: int = 0
    unplaced: list[str] = field(default_factory=list)
    groups: int = 0


def import_zips(course: Course, zips: Sequence[Path]) -> Intake:
    intake, uploads = Intake(), 0
    with changing(course) as book:
        stored = course.store.hand_ins.all()
        roster, known = roster_of(course, book, stored), len(stored)
        for path in zips:
            label = one_line(path.name)
            try:
                hand_ins = list(_read(course, roster, path, intake.unplaced))
            except Damaged as damage:
                intake.unplaced.append(f"{label} {damage}.")
                continue
            uploads += len(hand_ins)
            for received in hand_ins:
                course.store.add(received)
            course.store.commit()
        last = len(course.store.hand_ins)
    state = settle(course)
    for standing in each_owner(state.standings):
        for hand_in in standing.hand_ins:
            if known <= hand_in.place < last and _is_news(hand_in, standing):
                owner, name = ", ".join(standing.members), hand_in.received.source.name
                intake.added.append((owner, name, _what_follows(hand_in, standing)))
    intake.unchanged, intake.groups = uploads - len(intake.added), len(state.roster.groups)
    return intake


def _read(course: Course, roster: Roster, path: Path, unplaced: list[str]) -> Iterator[Received]:
    """Keep the files of a zip's uploads. Raises Damaged, before any is kept, to refuse it whole."""
    limits, label = course.settings.limits, one_line(path.name)
    download = Download({person.lms_id for person in roster.people.values() if person.lms_id})
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise Damaged(f"cannot be read ({error.strerror})") from error
    with file:
        download.add(label, file)
        if not (download.uploads or download.unplaced):
            raise Damaged("holds no file")
        sources = [u.with_own_word() if _fits(u, limits) else u.source for u in download.uploads]
        _require_this_assignment(course, roster, sources)
        unplaced += download.unplaced
        for upload, source in zip(download.uploads, sources, strict=True):
            try:
                if source.system == ZIP and source.assignment not in ("", course.assignment):
                    raise Damaged(f"is for the assignment {source.assignment[:80]!r}")
                files = _unpacked(upload, limits)
            except Damaged as damage:
                unplaced.append(
                    f"The upload of {source.name or source.id} in {upload.label} {damage}."
                )
            else:
                work = course.store.keep(files)
                yield Received(work, source, upload.label, has_text_entry=TEXT_ENTRY in files)


def _require_this_assignment(course: Course, roster: Roster, sources: list[Source]) -> None:
    """Refuse another assignment's download. A few students' wrong zips do not make it one."""
    said = Counter(source.assignment for source in sources if source.assignment)
    own = said.pop(course.assignment, 0)
    if said.total() > own and 4 * said.total() >= len(sources):
        raise Damaged(
            f"is for the assignment {said.most_common(1)[0][0][:80]!r}, as the work in it says. "
            "None of it was imported: name the right one with --assignment"
        )
    with_these = Roster(roster.people, roster.seats, sources)
    if 2 * (count := sum(map(with_these.contradicts, sources))) > len(sources):
        raise Damaged(
            f"has other numbers for {counted(count, 'student')} than the sheet of "
            f"{course.assignment}. None of it was imported: name the right assignment with "
            "--assignment, or run `riddles course roster` with this assignment's own sheet"
        )


def _fits(upload: Upload, limits: Limits) -> bool:
    return sum(file.size for file in upload.files.values()) <= 3 * limits.submission_mb * 10**6


def _unpacked(upload: Upload, limits: Limits) -> folders.Files:
    """Unpack an upload. What cannot be unpacked is kept as it is, for grading to flag."""
    if not _fits(upload, limits):
        raise Damaged(f"is far past the limit of {limits.submission_mb} MB")
    raw, reader = {name: file.read() for name, file in upload.files.items()}, Reader(limits)
    try:
        for name, data in raw.items():
            reader.add(name, data, folder="" if len(raw) == 1 and is_zip(name) else None)
        files = raw if reader.submission.damage else reader.submission.files
    except Unreadable:
        files = raw
    # A zip can hold both `a` and `a/b`, and a folder cannot.
    return {
        name: data
        for name, data in files.items()
        if folders.is_work(name) and not any(str(p) in files for p in PurePosixPath(name).parents)
    }


def _is_news(hand_in: Owned, standing: Standing) -> bool:
    """A new download shows most work again as it was."""
    earlier, source = (
        [h for h in standing.hand_ins if h.place < hand_in.place],
        hand_in.received.source,
    )
    by_order = {
        order: other.work
        for other in earlier
        if (order := other.received.source.order) and other.received.source.system == source.system
    }
    if by_order and (source.order or 0) > max(by_order):
        return hand_in.work != by_order[max(by_order)]
    return all(other.work != hand_in.work for other in earlier)


def _what_follows(hand_in: Owned, standing: Standing) -> str:
    if standing.counts and standing.counts.work == hand_in.work:
        what = "replaces earlier work, which is kept" if len(standing.hand_ins) > 1 else "new"
    elif standing.chosen:
        what = "kept, but the one that you chose counts"
    elif all(contender.work != hand_in.work for contender in standing.contenders):
        what = "kept, but newer work is there"
    else:
        what = hand_in.objection or "kept; grading will show whether you must choose"
    what += "; marked late" * hand_in.received.source.late
    return what + "; has a text or link entry" * hand_in.received.has_text_entry
