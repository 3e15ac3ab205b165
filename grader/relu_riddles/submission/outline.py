"""A document as a list of its top-level statements."""

from dataclasses import dataclass, field, replace

from relu_riddles.submission.documents import Document, SourceBlock
from relu_riddles.submission.repair import (
    PARSED_CHARACTERS,
    Broken,
    ParsingRoom,
    TooLong,
    repaired,
)
from relu_riddles.submission.statements import Statement, statements, unparsed


@dataclass(frozen=True, eq=False)
class Located:
    """A statement and its block. Only the statements of one notebook cell share a `position`."""

    position: int
    block: SourceBlock
    statement: Statement
    broken: Broken | None = None

    @property
    def line(self) -> int:
        return self.broken.line if self.broken else self.statement.line


@dataclass
class Outline:
    """The statements of a document in order, and notes on what was done to read them."""

    statements: list[Located] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def outline(document: Document, room: ParsingRoom) -> Outline:
    result = Outline()
    for position, block in enumerate(document.blocks):
        try:
            source, broken, magic_lines = repaired(block.source, room)
            room.take(source, share=2 / 3)
        except TooLong:
            result.statements.append(Located(position, block, unparsed(block.source)))
            result.notes.append(
                f"{block.label} can only be run whole, because the grader takes apart at most "
                f"{PARSED_CHARACTERS:,} characters of a submission's code, and less of dense code."
            )
            continue
        whole = replace(block, source=source)
        found = [Located(position, whole, statement) for statement in statements(source)]
        for part in broken:
            found.append(
                Located(position, replace(block, source=part.source), unparsed(part.source), part)
            )
        result.statements += sorted(found, key=lambda item: item.line)
        if magic_lines and not document.notebook:
            numbers = ", line ".join(map(str, magic_lines[:5]))
            result.notes.append(f"{block.label}, line {numbers}: only Jupyter can run this.")
    if not document.notebook:
        result.statements = [replace(item, position=i) for i, item in enumerate(result.statements)]
    return result
