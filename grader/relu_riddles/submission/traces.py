"""Signs of an attempt in places that the grader cannot run. Each is a sentence that names one."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import PurePosixPath

from relu_riddles.model.riddle import Riddle
from relu_riddles.submission.documents import Document, writes_a_script
from relu_riddles.submission.names import is_code, is_tar
from relu_riddles.submission.versions import Versions, after_the_stub

# Files of these kinds can hold code, but not as text that could be searched.
_CLOSED = (".7z", ".rar", ".gz", ".bz2", ".xz", ".zst", ".doc", ".pages", ".pdf", ".rtf")
_ZIPPED = b"PK\3\4"  # as most documents of office programs are
_DATA = (".csv", ".given", ".json", ".md", ".npy", ".npz", ".pkl", ".pt", ".pth", ".toml", ".whl")
_TAG = re.compile(r"<[^<>]*>")


def in_other_cells(riddle: Riddle, documents: Iterable[Document]) -> Iterator[str]:
    for cell in (cell for document in documents for cell in document.other):
        if not writes_a_script(cell) and (line := _definition(cell.source, riddle)):
            yield f"{cell.label}, line {line} defines {riddle.builder}, but is not a Python cell."


def weaker_signs(
    riddle: Riddle, found: Mapping[Document, Versions], files: Mapping[str, bytes]
) -> Iterator[str]:
    """What is worth a look only when no attempt has been found."""
    builder = riddle.builder
    for block in (block for document in found for block in document.blocks):
        if not block.as_released and (line := _definition(block.source, riddle)):
            yield (
                f"{block.label}, line {line} looks like {builder}, but it is misspelled, in a "
                "comment or a string, or inside other code."
            )
    others = {path: data for path, data in files.items() if not is_code(path) and not is_tar(path)}
    for path, data in others.items():
        plain = data.replace(b"\0", b"")  # which is all that UTF-16 adds to Python's letters
        if builder.encode() in plain:
            text = html.unescape(_TAG.sub("", plain.decode(errors="replace")))
            if _definition(text, riddle):
                yield f"{path} holds {builder}, but is not a .py file or a notebook."
    for path, data in others.items():
        name = PurePosixPath(path).name.lower()
        named_for_it = re.match(rf"(build_)?{re.escape(riddle.id.lower())}(\W|$)", name)
        suspect = (named_for_it or data.startswith(_ZIPPED)) and not name.endswith(_DATA)
        if suspect or name.endswith(_CLOSED):
            yield f"{path} was not opened, as it is not a .py file, a notebook or a zip."


def _definition(text: str, riddle: Riddle) -> int | None:
    """The first line that starts a definition of the builder, other than the stub."""
    pattern = rf"(?i)def[^\w\n]{{0,9}}{riddle.builder}\b|\b{riddle.builder} = lambda"
    for start in islice(re.finditer(pattern, text), 9):
        # In another tool's format, more may follow the stub without being code.
        rest = after_the_stub(text[start.start() :], riddle)
        if rest is None or "return" in rest:
            return 1 + text.count("\n", 0, start.start())
    return None
