"""An attempt is one way to get a builder from a student's work."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from relu_riddles.model.program import Listing, Program, Script


@dataclass(frozen=True)
class Attempt:
    """A program that defines the builder at `place` in `file`, with all `files` that it can open.

    A `retry` runs the definition of an earlier attempt, with other statements around it.
    """

    program: Program
    file: str = ""
    place: str = ""
    listings: list[Listing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    only_imports: bool = False
    retry: bool = False

    @cached_property
    def digest(self) -> str:
        """A hash of all that a child is given, except for the name and the folder of `file`."""
        if not isinstance(self.program, Script):
            return _hash(self.program.pickled)
        code = [passage.source.strip("\n") for passage in self.program.passages]
        folder = posixpath.dirname(f"/{self.file}")
        files = sorted(
            ("" if name == self.file else posixpath.relpath(f"/{name}", folder), _hash(data))
            for name, data in self.files.items()
        )
        return _hash(repr((code, files)).encode())


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()
