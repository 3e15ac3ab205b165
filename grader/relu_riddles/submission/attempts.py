"""Find each riddle's builder by its name, wherever the student has put it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from relu_riddles.model.findings import Finding, Kind, unreadable
from relu_riddles.model.program import NOTEBOOK, Program, Script, Step
from relu_riddles.model.riddle import Riddle
from relu_riddles.submission import dependencies
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.documents import Document, SourceBlock, read_document
from relu_riddles.submission.files import Submission
from relu_riddles.submission.names import is_code, is_notebook


@dataclass(frozen=True)
class Attempt:
    """One version of a builder: the program that defines it, and the files that it may open."""

    program: Program
    file: str = ""
    source: str = ""
    notes: list[str] = field(default_factory=list)
    files: Mapping[str, bytes] = field(default_factory=dict, compare=False)


class SubmittedCode:
    """The code in a submission. `damage` names all that could not be read."""

    def __init__(self, submission: Submission, riddles: Sequence[Riddle]) -> None:
        self.builders = {riddle.builder for riddle in riddles}
        self.documents: list[Document] = []
        self.broken: dict[str, str] = {}
        self._expected = {riddle.filename.lower() for riddle in riddles}
        self._submission, self._lost = submission, submission.damage
        for path, data in submission.files.items():
            if is_code(path) and submission.only in (None, path):
                try:
                    self.documents.append(read_document(path, data))
                except Damaged as damage:
                    # An empty __init__.py is in good order.
                    if data.strip() or _name(path) != "__init__.py":
                        self.broken[path] = f"{path} {damage}."

    @property
    def damage(self) -> list[str]:
        return [*self._lost, *self.broken.values()]

    def attempt(self, riddle: Riddle) -> Attempt | Finding:
        """The attempt that counts, or why there is none."""
        if self._submission.unreadable:
            return unreadable(self._submission.unreadable, advice="")
        mentions = (d for d in self.documents if any(riddle.builder in c.source for c in d.cells))
        found = [_Candidate(document, riddle, self.builders) for document in mentions]
        attempts = sorted((c for c in found if c.attempted), key=lambda c: (c.rank, c.path))
        stubs = sorted((c for c in found if c.untouched), key=lambda c: (c.rank, c.path))
        if not attempts:
            return self._absence(riddle, stubs)

        best = attempts[0]
        rivals = [c for c in attempts[1:] if c.meaning != best.meaning and not best.imports_it]
        if tied := [rival.path for rival in rivals if rival.rank == best.rank]:
            return unreadable(
                f"{' and '.join([best.path, *tied[:4]])} hold different versions of "
                f"{riddle.builder}, and it is not clear which one counts.",
                f"Keep one, or put the one that counts into {riddle.filename} at the top.",
            )
        notes = [
            f"{riddle.builder} was taken from {best.path}. The different version in "
            f"{rival.path} was not graded."
            for rival in rivals[:5]
        ]
        if stubs and stubs[0].rank[1:] < best.rank[1:] and _name(best.path) != NOTEBOOK:
            notes.append(
                f"{riddle.builder} was taken from {best.path}, as {stubs[0].path} still has the "
                "untouched stub."
            )
        if best.versions[-1].statement.kind == "stub" and best.document.notebook:
            notes.append(f"The untouched stub in {best.versions[-1].cell.label} was passed over.")
        notes += (
            f"{cell.label} sets `{name}` again, below {riddle.builder}. The last one counts."
            for name, cell in best.redefinitions[:3]
        )
        return Attempt(best.script, best.path, best.source, notes, self._submission.files)

    def _absence(self, riddle: Riddle, stubs: "list[_Candidate]") -> Finding:
        another_riddles = self._expected - {riddle.filename.lower()}
        suspects = [why for path, why in self.broken.items() if _name(path) not in another_riddles]
        if suspects := [*self._lost, *suspects]:
            return unreadable(f"No attempt could be read. {' '.join(suspects[:3])}")
        expected = [d.path for d in self.documents if _name(d.path) == riddle.filename.lower()]
        if expected and not any(stub.path in expected for stub in stubs):
            cause = f"{expected[0]} does not define a function {riddle.builder}."
            advice = "Keep the name that the stub had, at the top level. Is the file cut off?"
            return Finding(cause, advice, "no builder")
        if stubs:
            cause = f"Not attempted: {riddle.builder} in {stubs[0].path} is still the stub."
            return Finding(cause, kind=Kind.NOT_ATTEMPTED)
        cause = f"Not attempted: no .py file or notebook defines {riddle.builder}."
        if not self.documents and not self.broken:
            return unreadable("The submission holds no .py file and no notebook.", _WHERE)
        return Finding(cause, kind=Kind.NOT_ATTEMPTED)


_WHERE = "Is it the right folder? `riddles init` writes the stubs."


class _Candidate:
    """One document, as a place where one builder may be."""

    def __init__(self, document: Document, riddle: Riddle, builders: set[str]) -> None:
        self.document, self.path, self.builder = document, document.path, riddle.builder
        self._others = builders - {riddle.builder}
        self._everything = dependencies.located(document)
        self.versions = dependencies.definitions(self._everything, riddle.builder)
        name, depth = PurePosixPath(self.path).name, self.path.count("/")
        usual_names = [
            name == riddle.filename,
            name.lower() == riddle.filename,
            name.lower() == NOTEBOOK,
        ]
        # The lowest wins.
        unfinished = bool(self.versions) and all(v.statement.unfinished for v in self.versions)
        self.rank = (
            unfinished,
            *((0, depth, usual_names.index(True)) if any(usual_names) else (1,)),
        )

        kinds = {version.statement.kind for version in self.versions}
        self.imports_it = kinds - {"stub"} == {"import"}
        # A script that imports the builder to try it out is no attempt.
        self.attempted = bool(kinds - {"stub"}) and (not self.imports_it or any(usual_names[:2]))
        self.untouched = kinds == {"stub"}

    @cached_property
    def _needed(self) -> dict[dependencies.Located, bool]:
        return dependencies.needed(self._everything, self.builder, self._others)

    @property
    def meaning(self) -> set[str]:
        return {item.statement.text for item in self._needed}

    @property
    def redefinitions(self) -> list[tuple[str, SourceBlock]]:
        return (
            dependencies.redefinitions(self._needed, self.builder) if self.document.notebook else []
        )

    @property
    def source(self) -> str:
        """The code to show: the cells that give more than an import."""
        cells = (item.cell for item in self._needed if item.statement.kind != "import")
        shown = dict.fromkeys(cells) if self.document.notebook else self.document.cells
        return "\n\n".join(cell.source for cell in shown)

    @property
    def script(self) -> Script:
        if is_notebook(self.path):
            return Script(self.path, dependencies.steps(self._needed), notebook=True)
        return Script(self.path, (Step(self.path, self.document.cells[0].source),))


def _name(path: str) -> str:
    return PurePosixPath(path).name.lower()
