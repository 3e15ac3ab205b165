"""Signs of an attempt in places that the grader cannot run. Each is a sentence that names one."""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from relu_riddles.model.riddle import Riddle
from relu_riddles.submission.documents import Document, SourceBlock, writes_a_file
from relu_riddles.submission.names import is_code, is_tar
from relu_riddles.submission.outline import Located

# Files of these kinds can hold code, but not as text that could be searched.
_CLOSED = (".7z", ".rar", ".gz", ".bz2", ".xz", ".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf")
_DATA = (".csv", ".json", ".md", ".npy", ".npz", ".pkl", ".pt", ".pth", ".toml")
_TAG = re.compile(r"<[^<>]*>")


def unrun_definitions(riddle: Riddle, outlines: Mapping[Document, list[Located]]) -> Iterator[str]:
    """Where the builder is plainly defined, but not as Python that can be run."""
    builder = riddle.builder
    for document, statements in outlines.items():
        for item in statements:
            if item.broken and _breaks_definition(item, builder):
                yield (
                    f"{item.block.label}, line {item.line}: Python cannot read the definition of "
                    f"{builder} ({item.broken.error})."
                )
        for cell in document.other:
            if not writes_a_file(cell) and (lines := _definitions(cell.source, builder)):
                yield f"{cell.label}, line {lines[0]} defines {builder}, but is not a Python cell."


def weaker_signs(
    riddle: Riddle, outlines: Mapping[Document, list[Located]], files: Mapping[str, bytes]
) -> Iterator[str]:
    """What is worth a look only when no attempt has been found."""
    builder = riddle.builder
    for document, statements in outlines.items():
        for item in statements:
            if item.broken and builder in item.statement.uses:
                yield f"{item.block.label}, line {item.line}: Python cannot read this line."
        stubs = {
            (item.block.label, item.line) for item in statements if item.statement.kind == "stub"
        }
        for block in document.blocks:
            for line in _unknown(block, builder, stubs)[:1]:
                yield (
                    f"{block.label}, line {line} looks like {builder}, but it is misspelled, in a "
                    "comment or a string, or inside other code."
                )
    for path, data in files.items():
        if not is_code(path) and not is_tar(path) and builder.encode() in data:
            text = html.unescape(_TAG.sub("", data.decode(errors="replace")))
            if _definitions(text, builder):
                yield f"{path} holds {builder}, but is not a .py file or a notebook."
    for path in files:
        name = PurePosixPath(path).name.lower()
        named_for_it = re.match(rf"(build_)?{re.escape(riddle.id.lower())}(\W|$)", name)
        may_hold_it = name.endswith(_CLOSED) or (named_for_it and not name.endswith(_DATA))
        if may_hold_it and not is_code(name) and not is_tar(name):
            yield f"{path} was not opened, as it is not a .py file, a notebook or a zip."


def _unknown(block: SourceBlock, builder: str, stubs: set[tuple[str, int]]) -> list[int]:
    return [
        line for line in _definitions(block.source, builder) if (block.label, line) not in stubs
    ]


def _breaks_definition(item: Located, builder: str) -> bool:
    """An error in the builder's body is an ordinary one. One on its first line hides it."""
    line = item.block.source.split("\n")[item.line - 1][:1000]
    first = re.search(rf"(?i)^\W*(\w+\W+)?{builder}\b", line)
    hidden = builder not in item.statement.binds
    defines = bool(_definitions(item.block.source, builder))
    return (defines and hidden) or (bool(first) and (defines or line.endswith(":")))


def _definitions(text: str, builder: str) -> list[int]:
    """The first few lines that start a definition of the builder, other than an untouched stub."""
    starts = re.finditer(rf"(?i)def[^\w\n]{{0,9}}{builder}\b", text)
    lines = []
    for start, _ in zip(starts, range(9), strict=False):
        following = text[start.end() : start.end() + 1000].split("\n")[1:4]
        code = [line for line in following if line.strip() and '"""' not in line]
        untouched = "NotImplementedError" in "".join(code[:2]) and "return" not in "".join(code)
        lines += [] if untouched else [1 + text.count("\n", 0, start.start())]
    return lines
