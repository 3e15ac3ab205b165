"""The file with all the networks that a riddle gives out, and which of them a student gets."""

import base64
import json
import lzma
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import msgspec

from relu_riddles.common.errors import InputError
from relu_riddles.model.given import GivenNetwork, Layer

GRADERS_FOLDER = ".given"  # in a child, it holds the grader's own copy of each file
_EXAMPLES = ("yourid", "yourstudentid")  # the hand-out's, in plain form
_START = "relu-riddles-given 1 {} "  # with the version of the format, and the riddle's id

# The ids that student code has passed to `given` in this process.
ids_asked: set[str] = set()


@dataclass(frozen=True)
class Variants:
    """All variants of a riddle, as the one line of text that their file holds."""

    riddle: str
    text: str

    @classmethod
    def of(cls, riddle: str, networks: Iterable[GivenNetwork]) -> "Variants":
        lines = "\n".join(json.dumps(n.layers, separators=(",", ":")) for n in networks)
        packed = base64.b64encode(lzma.compress(lines.encode())).decode()
        return cls(riddle, _START.format(riddle) + packed)

    @classmethod
    def stored(cls, riddle: str, folder: Path) -> "Variants | None":
        """Those in the folder's own file, or else in the hand-out's notebook."""
        pattern = re.escape(_START.format(riddle)).encode() + rb"[\w+/=]*"
        for path in [folder / file_name(riddle), *sorted(folder.glob("*.ipynb"))]:
            if path.is_file() and (found := re.search(pattern, path.read_bytes())):
                return cls(riddle, found[0].decode())
        return None

    def network_of(self, student: str) -> GivenNetwork:
        """The id alone chooses it, so that no list of students is needed."""
        number = int.from_bytes(sha256(plain_id(student).encode(errors="replace")).digest())
        line = self._lines[number % len(self._lines)]
        return GivenNetwork(msgspec.json.decode(line, type=tuple[Layer, ...]))

    @cached_property
    def _lines(self) -> list[bytes]:
        try:
            return lzma.decompress(base64.b64decode(self.text.rpartition(" ")[2])).splitlines()
        except (ValueError, lzma.LZMAError) as error:
            name = file_name(self.riddle)
            raise InputError(f"{name} is damaged. Take it from the hand-out again.") from error


def file_name(riddle: str) -> str:
    return f"{riddle}.given"


def is_an_id(student: object) -> bool:
    return student is not None and plain_id(student) not in ("", *_EXAMPLES)


def plain_id(student: object) -> str:
    """An id without its capitals, its spaces, and the characters that cannot be seen."""
    text = unicodedata.normalize("NFKC", str(student)).casefold()
    return "".join(c for c in text if c.isprintable() and not c.isspace())
