"""The student's code that a child process runs to obtain one builder."""

from msgspec import Struct

from relu_riddles.model.findings import Finding

NOTEBOOK = "riddles.ipynb"


class Listing(Struct, frozen=True):
    """A file or a cell, whose lines have the numbers that messages cite."""

    label: str
    source: str

    @property
    def lines(self) -> list[str]:
        return self.source.rstrip("\n").split("\n")


class LeftOut(Struct, frozen=True):
    """A statement of a passage that brought an earlier child down, and what it did."""

    passage: int
    statement: int
    finding: Finding


class Script(Struct, frozen=True, tag=True):
    """What to run of the submitted file at `path`. In a passage, the other lines are blank."""

    path: str
    passages: tuple[Listing, ...]
    notebook: bool = False
    left_out: tuple[LeftOut, ...] = ()


class LiveFunction(Struct, frozen=True, tag=True):
    """A pickled function of the user's own session. `cells` has its code, by file name."""

    pickled: bytes
    folder: str
    import_path: list[str]
    cells: dict[str, Listing]


Program = Script | LiveFunction
