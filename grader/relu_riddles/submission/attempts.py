"""Find the attempts at each riddle by the builder's name, wherever the student has put them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from relu_riddles.model.findings import Finding, Kind, unreadable
from relu_riddles.model.program import NOTEBOOK, Listing, Program
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.submission import dependencies, traces
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.documents import Document, read_document, written_files
from relu_riddles.submission.files import Submission, unpacked
from relu_riddles.submission.helpers import with_helpers
from relu_riddles.submission.names import is_code, is_tar
from relu_riddles.submission.outline import Located, Outline, outline
from relu_riddles.submission.readings import Reading, readings
from relu_riddles.submission.repair import ParsingRoom

_DOCUMENTS = 20  # that are read for one riddle
_WHERE = "Is it the right folder? `riddles init` writes the stubs."
_MOVE_IT = "Put the builder into its .py file or into a code cell, with no spaces before `def`."


@dataclass(frozen=True)
class Attempt:
    """One version of a builder: the program that defines it, and the files that it may open.

    It stands at `place` in `file`. It is not `its_own` if it only imports the builder.
    `spare` and `meaning` are as in a Reading.
    """

    program: Program
    file: str = ""
    listings: list[Listing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    place: str = ""
    its_own: bool = False
    spare: bool = False
    meaning: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attempts:
    """The attempts at one riddle, in the order of preference.

    `doubt` says why a better one may have been missed. With no attempt, it says why there is none.
    """

    found: list[Attempt]
    doubt: Finding | None = None


class SubmittedCode:
    """The code in a submission. `damage` names all that could not be read."""

    def __init__(self, submission: Submission, riddles: Sequence[Riddle], limits: Limits) -> None:
        self._submission, self._riddles, self._limits = submission, riddles, limits
        tars = unpacked({n: data for n, data in submission.files.items() if is_tar(n)}, limits)
        self._files, self._lost = submission.files | tars.files, submission.damage + tars.damage
        self.documents: list[Document] = []
        self._broken: dict[str, str] = {}
        for path, data in self._files.items():
            if is_code(path) and submission.only in (None, path):
                try:
                    self.documents.append(read_document(path, data))
                except Damaged as damage:
                    if data.strip() or _name(path) != "__init__.py":  # that may well be empty
                        self._broken[path] = f"{path} {damage}."
        written = [file for document in self.documents for file in written_files(document)]
        self._written = written[::-1][: limits.files]
        for file in self._written:
            self._files.setdefault(file.path, file.blocks[0].source.encode())
        self._outlines: dict[Document, Outline] = {}
        self._room = ParsingRoom()

    @property
    def damage(self) -> list[str]:
        return [*self._lost, *self._broken.values()]

    def attempts(self, riddle: Riddle) -> Attempts:
        if self._submission.unreadable:
            return Attempts([], unreadable(self._submission.unreadable, advice=""))
        outlines = self._mentioning(riddle)
        versions = {
            document: dependencies.definitions(statements, riddle.builder)
            for document, statements in outlines.items()
        }
        stubs = [d for d in outlines if {v.statement.kind for v in versions[d]} == {"stub"}]
        attempted = [d for d in outlines if _is_attempted(d, versions[d], riddle)]
        # A builder that still ends as a stub does never goes before a finished one.
        attempted.sort(key=lambda d: all(version.statement.unfinished for version in versions[d]))
        signs = list(islice(traces.unrun_definitions(riddle, outlines), 3))
        if not attempted:
            signs = signs or list(islice(traces.weaker_signs(riddle, outlines, self._files), 3))
            return Attempts([], self._absence(riddle, signs, stubs))

        others = {other.builder for other in self._riddles} - {riddle.builder}
        read: list[tuple[Document, Reading]] = []
        for document in attempted:
            own = readings(document, outlines[document], riddle.builder, others)
            read += ((document, reading) for reading in own)
        found: dict[object, Attempt] = {}
        for document, reading in sorted(read, key=lambda pair: pair[1].spare):
            notes = [*self._outlines[document].notes[:3], *reading.notes]
            stub_first = stubs and _rank(stubs[0], riddle) < _rank(document, riddle)
            if stub_first and _name(document.path) != NOTEBOOK and len(attempted) == 1:
                notes.append(
                    f"{riddle.builder} was taken from {reading.place}, as {stubs[0].path} still "
                    "has the untouched stub."
                )
            its_own = any(v.statement.kind not in ("stub", "import") for v in versions[document])
            listings = with_helpers(reading.listings, document, [*self.documents, *self._written])
            shown = (document.path, listings, notes, self._files, reading.place)
            # The same statements can import other modules in another folder.
            key = (reading.meaning, reading.script.notebook, PurePosixPath(document.path).parent)
            found.setdefault(
                key, Attempt(reading.script, *shown, its_own, reading.spare, reading.meaning)
            )
        doubt = unreadable(" ".join(signs), _MOVE_IT) if signs else None
        return Attempts(list(found.values()), doubt)

    def _mentioning(self, riddle: Riddle) -> dict[Document, list[Located]]:
        """The statements of each document that names the builder, in the order of preference."""
        ranked = sorted(self.documents, key=lambda d: (_rank(d, riddle), d.path))
        found, name = {}, riddle.builder.lower()
        for document in [*ranked, *(file for file in self._written if is_code(file.path))]:
            if any(name in block.source.lower() for block in (*document.blocks, *document.other)):
                if document not in self._outlines:
                    self._outlines[document] = outline(document, self._room)
                found[document] = self._outlines[document].statements
            if len(found) == _DOCUMENTS:
                break
        return found

    def _absence(self, riddle: Riddle, signs: list[str], stubs: list[Document]) -> Finding:
        """Why there is no attempt. It is "not attempted" only if there is no trace of one."""
        own = riddle.filename.lower()
        another_riddles = {other.filename.lower() for other in self._riddles} - {own}
        broken = [why for path, why in self._broken.items() if _name(path) not in another_riddles]
        if suspects := [*self._lost, *broken]:
            return unreadable(f"No attempt could be read. {' '.join([*suspects[:3], *signs])}")
        if signs := signs or self._in_old_copy(riddle):
            return unreadable(f"No attempt could be run. {' '.join(signs)}", _MOVE_IT)
        expected = [d.path for d in self.documents if _name(d.path) == own]
        if expected and not any(stub.path in expected for stub in stubs):
            cause = f"{expected[0]} does not define a function {riddle.builder}."
            advice = "Keep the name that the stub had, at the top level. Is the file cut off?"
            return Finding(cause, advice, "no builder")
        if stubs:
            cause = f"Not attempted: {riddle.builder} in {stubs[0].path} is still the stub."
            return Finding(cause, kind=Kind.NOT_ATTEMPTED)
        if not self.documents and not self._broken:
            return unreadable("The submission holds no .py file and no notebook.", _WHERE)
        cause = f"Not attempted: no .py file or notebook defines {riddle.builder}."
        return Finding(cause, kind=Kind.NOT_ATTEMPTED)

    def _in_old_copy(self, riddle: Riddle) -> list[str]:
        if (old := self._submission.old_copy) is None:
            return []
        code = SubmittedCode(unpacked(dict([old]), self._limits), self._riddles, self._limits)
        code._room = self._room
        if not code.attempts(riddle).found:
            return []
        return [
            f"{old[0]} holds {riddle.builder}, but counts as an old copy of the files beside it."
        ]


def _rank(document: Document, riddle: Riddle) -> tuple[int, ...]:
    """The lowest goes first: the topmost file with a usual name, and a script before a notebook."""
    name = PurePosixPath(document.path).name
    usual = [name == riddle.filename, name.lower() == riddle.filename, name.lower() == NOTEBOOK]
    return (0, document.path.count("/"), usual.index(True)) if any(usual) else (1,)


def _is_attempted(document: Document, versions: list[Located], riddle: Riddle) -> bool:
    """A script that imports the builder to try it out is no attempt, unless it has its name."""
    kinds = {version.statement.kind for version in versions} - {"stub"}
    return bool(kinds - {"import"}) or (bool(kinds) and _name(document.path) == riddle.filename)


def _name(path: str) -> str:
    return PurePosixPath(path).name.lower()
