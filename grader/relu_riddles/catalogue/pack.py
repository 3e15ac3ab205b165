"""A pack: a folder of riddles, with public `exercises/` and secret `solutions/`."""

import runpy
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.model.riddle import Riddle

DEFINITIONS = Path("exercises", "definitions")
SHARED_DATA = Path("share", "relu-riddles")
LIBRARY, GENERATORS = "library", "generators"


class Offer(NamedTuple):
    """A riddle, with the file that defines it and the pack that this lies in."""

    riddle: Riddle
    definition: Path
    home: "Pack"

    @property
    def generator(self) -> Path:
        return self.home.solutions / GENERATORS / self.riddle.filename

    @property
    def public_files(self) -> list[Path]:
        """The definition, and the graph of its architecture if that is kept beside it."""
        return [self.definition, *filter(Path.is_file, [self.definition.with_suffix(".json")])]

    @property
    def secrets(self) -> list[Path]:
        """The solution and the hidden tests of a riddle of ours, which keep to these names."""
        names = (self.riddle.filename, f"test_{self.riddle.filename}")
        return [path for name in names if (path := self.home.solutions / name).is_file()]


@dataclass(frozen=True)
class Pack:
    """The riddles in the folder `root`, or those that are `chosen` from all on offer."""

    root: Path
    chosen: tuple[str, ...] = ()

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def definitions(self) -> list[Path]:
        return sorted((self.root / DEFINITIONS).glob("[!._]*.py"))

    @cached_property
    def own(self) -> list[Offer]:
        """The riddles in the folder, in the order of their files' names."""
        home = Pack(self.root) if self.chosen else self
        offers = [Offer(_load(path), path, home) for path in self.definitions]
        if not offers:
            raise InputError(f"{self.root} is not a pack: it has no {DEFINITIONS / '*.py'}.")
        if len({offer.riddle.id for offer in offers}) < len(offers):
            raise InputError(f"Two riddles in {self.root / DEFINITIONS} have the same id.")
        return offers

    @cached_property
    def on_offer(self) -> list[Offer]:
        """All that can be chosen. Where two riddles have one id, the folder's own wins."""
        ours = (pack for pack in our_packs() if pack.root != self.root)
        found: dict[str, Offer] = {}
        for offer in [*self.own, *(offer for pack in ours for offer in pack.own)]:
            found.setdefault(offer.riddle.id, offer)
        return list(found.values())

    @cached_property
    def offers(self) -> list[Offer]:
        return list(map(self.offer, self.chosen)) or self.own

    @cached_property
    def riddles(self) -> list[Riddle]:
        return [offer.riddle for offer in self.offers]

    @property
    def homes(self) -> list["Pack"]:
        """The folders that the riddles come from."""
        return list(dict.fromkeys(offer.home for offer in self.offers))

    @property
    def borrowed(self) -> list[Offer]:
        return [offer for offer in self.offers if offer.home.root != self.root]

    def riddle(self, name: str) -> Riddle:
        """The riddle on offer that has this id, file name or builder."""
        return self.offer(name).riddle

    def offers_riddle(self, name: str) -> bool:
        return any(offer.riddle.is_called(name) for offer in self._searched())

    def choose(self, names: Iterable[str]) -> "Pack":
        """The pack of just these riddles. With no names, it is this pack."""
        ids = tuple(dict.fromkeys(self.riddle(name).id for name in names))
        if not ids:
            return self
        return Pack(self.root, () if ids == tuple(o.riddle.id for o in self.own) else ids)

    def including(self, names: Iterable[str]) -> "Pack":
        return self.choose([*(riddle.id for riddle in self.riddles), *names])

    def offer(self, name: str) -> Offer:
        for offer in self._searched():
            if offer.riddle.is_called(name):
                return offer
        known = ", ".join(offer.riddle.id for offer in self.on_offer)
        raise InputError(f"There is no riddle {name!r}. The riddles are: {known}.")

    def _searched(self) -> Iterator[Offer]:
        yield from self.own  # first, so that the library is loaded only when it is needed
        yield from self.on_offer

    def graded_files(self) -> dict[str, bytes]:
        """The files that can decide a score, by their paths in a pack that holds them all."""
        own = [path for offer in self.own for path in offer.public_files]
        paths = {f.relative_to(self.root): f for f in [*own, *self.solutions.rglob("*")]}
        for offer in self.borrowed:
            for path in offer.public_files:
                paths[DEFINITIONS / f"borrowed_{offer.riddle.id}{path.suffix}"] = path
            paths |= {Path("solutions", "borrowed", path.name): path for path in offer.secrets}
            paths[Path("solutions", GENERATORS, offer.riddle.filename)] = offer.generator
        return {
            name.as_posix(): paths[name].read_bytes()
            for name in sorted(paths)
            if paths[name].is_file() and not any(map(_decides_nothing, name.parts))
        }

    def require_solutions(self) -> None:
        for home in self.homes if self.chosen else [self]:
            if not home.solutions.is_dir():
                raise InputError(
                    f"This needs the solutions and hidden checks, and {home.root} has none: the "
                    "students' wheel leaves them out. To check your own work, run `riddles check`. "
                    "To grade, install the full package, or name a pack that has them with --pack."
                )

    def __reduce__(self) -> tuple[type["Pack"], tuple[Path, tuple[str, ...]]]:
        """Pickle only the path. Definitions hold lambdas, so each process loads its own."""
        return Pack, (self.root, self.chosen)


def bundled_pack() -> Pack:
    """The riddles that were installed with this package, or that lie beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    checkout = [package.parents[1]] if package.parent.name == "grader" else []
    for root in [*checkout, *(parent / SHARED_DATA for parent in package.parents)]:
        if (root / DEFINITIONS).is_dir():
            return Pack(root)
    raise InputError(f"The riddles are missing from this install: no {SHARED_DATA} was found.")


def our_packs() -> list[Pack]:
    """The default riddles, and the library."""
    default = bundled_pack()
    return [pack for pack in (default, Pack(default.root / LIBRARY)) if pack.definitions]


def open_pack(folder: Path | str | None, chosen: Iterable[str] = ()) -> Pack:
    return (Pack(Path(folder).resolve()) if folder else bundled_pack()).choose(chosen)


def _decides_nothing(part: str) -> bool:
    return part in ("near_misses", "__pycache__") or part.startswith(".")


def _load(path: Path) -> Riddle:
    """Run a definition. Each process does that once, so a claim keeps its cached verdicts."""
    return _loaded(path, path.read_bytes())


@lru_cache(maxsize=256)
def _loaded(path: Path, _content: bytes) -> Riddle:
    return run_definition(path)


def run_definition(path: Path) -> Riddle:
    try:
        riddle = runpy.run_path(str(path)).get("RIDDLE")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f", line {f.lineno}" for f in reversed(frames) if f.filename == str(path)), "")
        raise InputError(f"{path}{line}: {type(error).__name__}: {error}") from error
    if not isinstance(riddle, Riddle):
        raise InputError(f"{path} must set RIDDLE = Riddle(...).")
    riddle.note_definition(path)
    return riddle
