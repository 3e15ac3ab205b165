"""The student's code that a child process runs to obtain one builder."""

from msgspec import Struct

from relu_riddles.model.findings import Finding

NOTEBOOK = "riddles.ipynb"


class Listing(Struct, frozen=True):
    """A file or a cell to show whole, so that its lines have the numbers that messages cite."""

    label: str
    source: str

    @property
    def lines(self) -> list[str]:
        return self.source.rstrip("\n").split("\n")


class Step(Struct, frozen=True):
    """A Python file, or the chosen top-level `statements` of a notebook cell.

    The builder cannot do without the `needed` ones. Any other is left out if it hangs. None stands
    for all statements of a block that the grader has not taken apart.
    """

    label: str
    source: str
    statements: tuple[int, ...] | None = None
    needed: frozenset[int | None] = frozenset()

    def needs(self, statement: int | None) -> bool:
        return statement in self.needed or None in self.needed


class LeftOut(Struct, frozen=True):
    """A statement that brought an earlier child down: which one of which step, and what it did."""

    step: int
    statement: int
    finding: Finding


class Script(Struct, frozen=True, tag=True):
    """Steps from the file at `path`, which is one of the submitted files."""

    path: str
    steps: tuple[Step, ...]
    notebook: bool = False
    left_out: tuple[LeftOut, ...] = ()


class LiveFunction(Struct, frozen=True, tag=True):
    """A pickled function of the user's own session. `labels` name the files of its code."""

    pickled: bytes
    folder: str
    import_path: list[str]
    labels: dict[str, str]


Program = Script | LiveFunction
