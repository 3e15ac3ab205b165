"""Find the attempts at each riddle by the builder's name, wherever the student has put them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from pathlib import PurePosixPath

from relu_riddles.model.attempt import Attempt
from relu_riddles.model.findings import Finding, Kind, unreadable
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.question import WrittenAnswer
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.submission import traces
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.candidates import BuilderSource, Candidate, Round
from relu_riddles.submission.documents import Document, read_documents, written_files
from relu_riddles.submission.files import Submission, unpacked
from relu_riddles.submission.helpers import helpers_of
from relu_riddles.submission.names import is_code, is_notebook, is_tar
from relu_riddles.submission.repair import ParsingRoom
from relu_riddles.submission.statements import Outline, Statement, outline
from relu_riddles.submission.versions import Versions, versions
from relu_riddles.submission.written import written_answer

MOST_VERSIONS = 4  # of a builder that are tried, and the most retries in each later round
_DOCUMENTS = 20  # that are read for one riddle
_WHERE = "Is it the right folder? `riddles init` writes the stubs."
_MOVE_IT = "Put the builder into its .py file or into a code cell, with no spaces before `def`."


@dataclass(frozen=True)
class FoundAttempts:
    """The `attempts` at one riddle in the order to try them, and those past the limit.

    `doubt` says why a better one may have been missed. With no attempt, it says why there is none.
    """

    attempts: list[Attempt]
    doubt: Finding | None = None
    past_the_limit: list[Attempt] = field(default_factory=list)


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
                    self.documents += read_documents(path, data)
                except Damaged as damage:
                    if data.strip() or _name(path) != "__init__.py":  # that may well be empty
                        self._broken[path] = f"{path} {damage}."
        written = [(d, *file) for d in self.documents for file in written_files(d)]
        self._written_scripts: list[Document] = []
        self._written_by: dict[Document, dict[str, bytes]] = {}
        for notebook, file, data in written[::-1][: limits.files]:
            self._files.setdefault(file.path, data)
            self._written_by.setdefault(notebook, {}).setdefault(file.path, data)
            self._written_scripts += [file] * is_code(file.path)
        self._outlines: dict[Document, Outline] = {}
        self._room = ParsingRoom()

    @property
    def damage(self) -> list[str]:
        return [*self._lost, *self._broken.values()]

    def outline(self, document: Document) -> Outline:
        if document not in self._outlines:
            self._outlines[document] = outline(document, self._room)
        return self._outlines[document]

    def search(self, riddle: Riddle) -> FoundAttempts:
        if self._submission.unreadable:
            return FoundAttempts([], unreadable(self._submission.unreadable, advice=""))
        others = {other.builder for other in self._riddles} - {riddle.builder}
        found = {
            document: versions(self.outline(document).statements, riddle, others)
            for document in self._mentioning(riddle)
        }
        stubs = [
            document for document in found if found[document].stubs and not found[document].own
        ]
        answering = _answering(found, riddle, stubs)
        signs = list(islice(traces.in_other_cells(riddle, found), 3))
        if not answering:
            signs = signs or list(islice(traces.weaker_signs(riddle, found, self._files), 3))
            return FoundAttempts([], self._absence(riddle, signs, found))

        # Each document's first attempt goes before any document's second.
        each = (self._source(d, riddle, found[d]).candidates(others) for d in answering)
        rounds = _in_rounds([c for row in zip_longest(*each) for c in row if c])
        attempts = [attempt for row in rounds for attempt in row[:MOST_VERSIONS]]
        if len(answering) == 1 and stubs and _is_astray(answering[0], stubs[0], riddle):
            note = f"{riddle.builder} was taken from {{}}, as {{}} still has the untouched stub."
            attempts = [
                replace(attempt, notes=[*attempt.notes, note.format(attempt.place, stubs[0].path)])
                for attempt in attempts
            ]
        conflicts = [unreadable(d.conflict, advice="") for d in answering if d.conflict]
        doubt = unreadable(" ".join(signs), _MOVE_IT) if signs else next(iter(conflicts), None)
        return FoundAttempts(attempts, doubt, rounds[Round.FIRST][MOST_VERSIONS:])

    def written_answers(self, riddle: Riddle, settings: Settings) -> Iterator[WrittenAnswer]:
        lost = [why for path, why in self._broken.items() if is_notebook(path)]
        damage = self._submission.unreadable or " ".join([*self._lost, *lost][:3])
        for name, question in riddle.question_ids.items():
            points = settings.points_of(name, question.points)
            yield written_answer(name, question, points, self._files, damage)

    def _mentioning(self, riddle: Riddle) -> list[Document]:
        """The documents that name the builder, in the order of preference."""
        ranked = sorted(self.documents, key=lambda d: (_rank(d, riddle), d.path))
        name = riddle.builder.lower()
        mentioning = (
            document
            for document in [*ranked, *self._written_scripts]
            if any(name in block.source.lower() for block in (*document.blocks, *document.other))
        )
        return list(islice(mentioning, _DOCUMENTS))

    def _source(self, document: Document, riddle: Riddle, found: Versions) -> BuilderSource:
        helpers = helpers_of(document, [*self.documents, *self._written_scripts])
        around = helpers, self._files, self._written_by.get(document, {})
        return BuilderSource(document, self.outline(document), riddle.builder, found, *around)

    def _absence(
        self, riddle: Riddle, signs: list[str], found: dict[Document, Versions]
    ) -> Finding:
        """Why there is no attempt. It is "not attempted" only if there is no trace of one."""
        own = riddle.filename.lower()
        another_riddles = {other.filename.lower() for other in self._riddles} - {own}
        broken = [why for path, why in self._broken.items() if _name(path) not in another_riddles]
        if suspects := [*self._lost, *broken]:
            return unreadable(f"No attempt could be read. {' '.join([*suspects[:3], *signs])}")
        if signs := signs or self._in_old_copy(riddle):
            return unreadable(f"No attempt could be run. {' '.join(signs)}", _MOVE_IT)
        expected = [d.path for d in self.documents if _name(d.path) == own]
        if expected and not any(d.path in expected and any(found[d]) for d in found):
            cause = f"{expected[0]} does not define a function {riddle.builder}."
            advice = "Keep the name that the stub had, at the top level. Is the file cut off?"
            return Finding(cause, advice, "no builder")
        if stubs := [document for document in found if found[document].stubs]:
            return still_the_stub(riddle, stubs[0].path)
        if not self.documents and not self._broken:
            return unreadable("The submission holds no .py file and no notebook.", _WHERE)
        cause = f"Not attempted: no .py file or notebook defines {riddle.builder}."
        return Finding(cause, kind=Kind.NOT_ATTEMPTED)

    def _in_old_copy(self, riddle: Riddle) -> list[str]:
        if (old := self._submission.old_copy) is None:
            return []
        code = SubmittedCode(unpacked(dict([old]), self._limits), self._riddles, self._limits)
        code._room = self._room
        if not code.search(riddle).attempts:
            return []
        return [
            f"{old[0]} holds {riddle.builder}, but counts as an old copy of the files beside it."
        ]


def still_the_stub(riddle: Riddle, place: str) -> Finding:
    cause = f"Not attempted: {riddle.builder} in {place} is still the stub."
    return Finding(cause, kind=Kind.NOT_ATTEMPTED)


def _answering(
    found: dict[Document, Versions], riddle: Riddle, stubs: list[Document]
) -> list[Document]:
    """The documents with an attempt. One whose builder cannot give a network goes last."""
    stub_modules = {PurePosixPath(stub.path).stem for stub in stubs}

    def is_attempt(document: Document, version: Statement) -> bool:
        if version.kind != "import":
            return True
        # Any other script imports the builder only to try it out.
        asked_for = document.notebook or _name(document.path) == riddle.filename
        return asked_for and version.text.split()[1].rpartition(".")[2] not in stub_modules

    return sorted(
        (d for d in found if any(is_attempt(d, version) for version in found[d].own)),
        key=lambda d: all(v.returns_nothing or v.kind == "unparsed" for v in found[d].own),
    )


def _in_rounds(candidates: list[Candidate]) -> list[list[Attempt]]:
    """The attempts of each round, without those that repeat an earlier one."""
    distinct: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.round):
        distinct.setdefault(candidate.code, candidate)
    return [[c.attempt for c in distinct.values() if c.round is turn] for turn in Round]


def _is_astray(answer: Document, stub: Document, riddle: Riddle) -> bool:
    """Whether the answer lies elsewhere than the hand-out has asked."""
    return _rank(stub, riddle) < _rank(answer, riddle) and _name(answer.path) != NOTEBOOK


def _rank(document: Document, riddle: Riddle) -> tuple[int, ...]:
    """The lowest goes first: the topmost file with a usual name, and a script before a notebook."""
    name = PurePosixPath(document.path).name
    usual = [name == riddle.filename, name.lower() == riddle.filename, name.lower() == NOTEBOOK]
    return (0, document.path.count("/"), usual.index(True)) if any(usual) else (1,)


def _name(path: str) -> str:
    return PurePosixPath(path).name.lower()
