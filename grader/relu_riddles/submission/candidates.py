"""The attempts that one document gives at one riddle."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, islice
from pathlib import PurePosixPath
from typing import NamedTuple

from relu_riddles.model.attempt import Attempt
from relu_riddles.model.program import Listing, Script
from relu_riddles.submission import orders
from relu_riddles.submission.documents import Block, Document
from relu_riddles.submission.orders import Order
from relu_riddles.submission.statements import Outline, Statement
from relu_riddles.submission.versions import Versions

_VERSIONS = 6  # of a builder in one notebook: enough to name those that are not tried


class Round(IntEnum):
    """When an attempt is tried. What is quick goes first, as full marks end the search."""

    FIRST = 0
    OTHER_ORDER = 1
    FROM_THE_TOP = 2
    WHOLE_IN_OTHER_ORDER = 3


class Candidate(NamedTuple):
    """Attempts with the same `code` run the same statements, among the same files."""

    round: Round
    attempt: Attempt
    code: object


@dataclass(frozen=True)
class BuilderSource:
    """A document that defines the builder. Its own cells write the `written` files."""

    document: Document
    outline: Outline
    builder: str
    versions: Versions
    helpers: list[Listing]
    files: Mapping[str, bytes]
    written: Mapping[str, bytes]

    def candidates(self, others: Collection[str]) -> Iterator[Candidate]:
        """A script is imported. A notebook is run in each order, by the shortcut and whole."""
        own, stubs, unfinished = self.versions
        passed_over = {*stubs, *unfinished}
        statements = [s for s in self.outline.statements if s not in passed_over]
        # What a notebook only imports has had its first attempt in the file where it stands.
        seen = {version for version in own if version.kind == "import"}
        if not self.document.notebook:
            yield self._imported(statements)
            seen.add(own[-1])
            if not self.document.exported:
                return
        for order in orders.orders(statements, own[-_VERSIONS:], self.builder, others):
            yield from self._in_order(order, order.version in seen, others)
            seen.add(order.version)

    def _imported(self, statements: list[Statement]) -> Candidate:
        *earlier, last = self.versions.own
        notes = []
        if earlier and earlier[-1].kind == last.kind == "definition" and not self.document.exported:
            notes.append(
                f"{self.builder} is defined in {self._place(earlier[-1])} and again in line "
                f"{last.line}. In a .py file, the last one counts."
            )
        place = self.document.blocks[0].label
        return self._candidate(Round.FIRST, statements, statements, place, notes, as_cells=False)

    def _in_order(self, order: Order, again: bool, others: Collection[str]) -> Iterator[Candidate]:
        needed, place = orders.needed(order), self._place(order.version) + order.how
        notes = [
            f"{self._place(statement)} sets `{name}` again, below {self.builder}."
            for name, statement in islice(orders.set_again(needed, order.version), 3)
        ]
        turn = Round.OTHER_ORDER if again else Round.FIRST
        yield self._candidate(turn, needed, needed, place, notes)
        # The whole is run too, unless it only adds names that nothing can reach.
        more = set(orders.at_work(order, {self.builder, *others})).difference(needed)
        reaches_out = any(s.may_open_files or "_" in s.uses for s in needed)
        if more or self.helpers or reaches_out:
            turn = Round.FROM_THE_TOP if order.from_the_top else Round.WHOLE_IN_OTHER_ORDER
            yield self._candidate(turn, order.statements, [*needed, *more], place, notes)

    def _candidate(
        self,
        turn: Round,
        run: list[Statement],
        shown: list[Statement],
        place: str,
        notes: list[str],
        as_cells: bool = True,
    ) -> Candidate:
        path, blocks = self.document.path, self.document.blocks
        labels = {s.block.label for s in shown if s.kind != "import" or s in self.versions.own}
        listings = [Listing(block.label, block.source) for block in blocks if block.label in labels]
        # Code that opens no file is given none, so that none counts towards its digest.
        opens = any(statement.may_open_files for statement in run)
        overwritten = self.written if turn >= Round.FROM_THE_TOP else {}
        attempt = Attempt(
            Script(path, _passages(run), as_cells),
            path,
            f"{place} ({side} side of the conflict)" if (side := self.document.side) else place,
            listings + self.helpers if opens else listings,
            [*self.outline.notes[:3], *self._ignored()[:1], *notes],
            {**self.files, **overwritten} if opens else {},
            only_imports=all(version.kind == "import" for version in self.versions.own),
            retry=turn is not Round.FIRST,
        )
        imports = frozenset(statement.text for statement in run if statement.kind == "import")
        rest = tuple(statement.text for statement in run if statement.kind != "import")
        around = opens and (PurePosixPath(path).parent, bool(overwritten))
        return Candidate(turn, attempt, (imports, rest, as_cells, around))

    def _ignored(self) -> list[str]:
        """A note on each version that would have replaced the student's last one."""
        own, stubs, unfinished = self.versions
        return [
            f"{self.builder} in {self._place(version)} was ignored, as it is not filled in."
            for version in [*stubs, *unfinished]
            if (version.cell, version.line) > (own[-1].cell, own[-1].line)
        ]

    def _place(self, statement: Statement) -> str:
        label = statement.block.label
        return label if self.document.notebook else f"{label}, line {statement.line}"


def _passages(statements: list[Statement]) -> tuple[Listing, ...]:
    """One passage for each block, after those that Python could not read of it."""
    passages = []
    for label, group in groupby(statements, lambda statement: statement.block.label):
        chosen: dict[Block, set[int]] = {}
        for statement in sorted(group, key=lambda statement: statement.kind != "unparsed"):
            chosen.setdefault(statement.block, set()).update(statement.lines)
        for block, numbers in chosen.items():
            lines = enumerate(block.source.split("\n"), 1)
            passages.append(Listing(label, "\n".join(line * (n in numbers) for n, line in lines)))
    return tuple(passages)
