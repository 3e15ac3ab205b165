"""A pack: a folder of riddles, with public `exercises/` and secret `solutions/`."""

import runpy
import traceback
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from relu_riddles.common.errors import InputError
from relu_riddles.model.riddle import Riddle

DEFINITIONS = Path("exercises", "definitions")
SHARED_DATA = Path("share", "relu-riddles")


@dataclass(frozen=True)
class Pack:
    root: Path

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def definitions(self) -> list[Path]:
        return sorted((self.root / DEFINITIONS).glob("[!._]*.py"))

    @cached_property
    def riddles(self) -> list[Riddle]:
        """The riddles, in the order of their files' names."""
        riddles = [_load(path) for path in self.definitions]
        if not riddles:
            raise InputError(f"{self.root} is not a pack: it has no {DEFINITIONS / '*.py'}.")
        if len({riddle.id for riddle in riddles}) < len(riddles):
            raise InputError(f"Two riddles in {self.root / DEFINITIONS} have the same id.")
        return riddles

    def riddle(self, riddle_id: str) -> Riddle:
        for riddle in self.riddles:
            if riddle_id in (riddle.id, riddle.filename, riddle.builder):
                return riddle
        known = ", ".join(riddle.id for riddle in self.riddles)
        raise InputError(f"There is no riddle {riddle_id!r}. The riddles are: {known}.")

    def graded_files(self) -> dict[str, bytes]:
        """The files that can decide a score, by their paths in the pack."""
        paths = {
            f.relative_to(self.root): f for f in [*self.definitions, *self.solutions.rglob("*")]
        }
        return {
            name.as_posix(): paths[name].read_bytes()
            for name in sorted(paths)
            if paths[name].is_file() and not any(map(_decides_nothing, name.parts))
        }

    def require_solutions(self) -> None:
        if not self.solutions.is_dir():
            raise InputError(
                f"This needs the solutions and hidden checks, and {self.root} has none: the "
                "students' wheel leaves them out. To check your own work, run `riddles check`. "
                "To grade, install the full package, or name a pack that has them with --pack."
            )

    def __reduce__(self) -> tuple[type["Pack"], tuple[Path]]:
        """Pickle only the path. Definitions hold lambdas, so each process loads its own."""
        return Pack, (self.root,)


def bundled_pack() -> Pack:
    """The riddles that were installed with this package, or that lie beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    checkout = [package.parents[1]] if package.parent.name == "grader" else []
    for root in [*checkout, *(parent / SHARED_DATA for parent in package.parents)]:
        if (root / DEFINITIONS).is_dir():
            return Pack(root)
    raise InputError(f"The riddles are missing from this install: no {SHARED_DATA} was found.")


def open_pack(folder: Path | str | None) -> Pack:
    return Pack(Path(folder).resolve()) if folder else bundled_pack()


def _decides_nothing(part: str) -> bool:
    return part in ("near_misses", "__pycache__") or part.startswith(".")


def _load(path: Path) -> Riddle:
    try:
        riddle = runpy.run_path(str(path)).get("RIDDLE")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f", line {f.lineno}" for f in reversed(frames) if f.filename == str(path)), "")
        raise InputError(f"{path}{line}: {type(error).__name__}: {error}") from error
    if not isinstance(riddle, Riddle):
        raise InputError(f"{path} must set RIDDLE = Riddle(...).")
    return riddle
