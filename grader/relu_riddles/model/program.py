"""The student's code that a child process runs to obtain one builder."""

from msgspec import Struct

NOTEBOOK = "riddles.ipynb"


class Step(Struct, frozen=True):
    """A Python file, or the chosen top-level `statements` of a notebook cell.

    An `optional` step may or may not matter to the builder, so it is dropped if it hangs.
    """

    label: str
    source: str
    statements: tuple[int, ...] | None = None
    optional: bool = False


class Script(Struct, frozen=True, tag=True):
    """Steps from the file at `path`, which is one of the submitted files."""

    path: str
    steps: tuple[Step, ...]
    notebook: bool = False


class LiveFunction(Struct, frozen=True, tag=True):
    """A pickled function of the user's own session. `labels` name the files of its code."""

    pickled: bytes
    folder: str
    import_path: list[str]
    labels: dict[str, str]


Program = Script | LiveFunction
