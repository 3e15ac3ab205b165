"""The cells that a notebook's session has run, as a notebook to hand in with the saved files."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.packs import cells as notebook_cells
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.documents import Document, code_cell
from relu_riddles.submission.files import Submission
from relu_riddles.submission.repair import ParsingRoom
from relu_riddles.submission.statements import Statement, outline


def session_statements(cells: Sequence[str]) -> list[Statement]:
    blocks = tuple(code_cell("", cell) for cell in cells)
    return outline(Document("session", blocks, notebook=True), ParsingRoom()).statements


def session_file(saved: Submission) -> str:
    """A name for the session's notebook that no saved file has."""
    names = chain((NOTEBOOK, "session.ipynb"), (f"session-{number}.ipynb" for number in count(2)))
    return next(name for name in names if name not in saved.files)


def with_session(
    saved: Submission, cells: Sequence[str], config: GradingConfig
) -> Iterator[Submission]:
    """The saved files with what was run, if that has an attempt which they lack.

    A session holds every version of each cell. The latest alone are quicker to grade and to read,
    so they come first. All of them, from the top, give just what the session now holds.
    """
    name, ran = session_file(saved), [cell for cell in cells if cell.strip()]
    latest, whole = (
        replace(saved, files=saved.files | {name: _notebook(chosen)})
        for chosen in (_latest(ran), ran)
    )
    riddles, limits = config.pack.riddles, config.settings.limits
    codes = (SubmittedCode(submission, riddles, limits) for submission in (latest, whole))
    searches = (code.search(riddle) for code in codes for riddle in riddles)
    if not any(a.file == name for s in searches for a in (*s.attempts, *s.past_the_limit)):
        yield saved
    else:
        yield from [latest] if latest == whole else [latest, whole]


def _latest(ran: list[str]) -> list[str]:
    """The last run of each cell, without those whose every name a later cell defines again."""
    cells = list(dict.fromkeys(reversed(ran)))[::-1]
    names: list[set[str]] = [set() for _ in cells]
    for statement in session_statements(cells):
        if statement.kind != "import":
            names[statement.cell] |= statement.binds
    return [
        cell
        for index, cell in enumerate(cells)
        if not (names[index] and any(names[index] <= later for later in names[index + 1 :]))
    ]


def _notebook(cells: list[str]) -> bytes:
    content = [notebook_cells.code(f"run-{index}", cell) for index, cell in enumerate(cells)]
    return json.dumps(notebook_cells.notebook(content), indent=1).encode()
