"""Turn the cells that a notebook's session has run into files, where there is no saved notebook."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.report import Report
from relu_riddles.packs import cells as notebook_cells
from relu_riddles.student.self_check import self_check
from relu_riddles.student.submit import HandIn
from relu_riddles.submission.documents import Document, SourceBlock, without_timing
from relu_riddles.submission.files import Submission
from relu_riddles.submission.names import is_notebook, is_zip, safe_name
from relu_riddles.submission.outline import Located, outline
from relu_riddles.submission.repair import ParsingRoom

_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")


def session_statements(cells: Sequence[str]) -> list[Located]:
    blocks = tuple(SourceBlock("", without_timing(cell)) for cell in cells)
    return outline(Document("session", blocks, notebook=True), ParsingRoom()).statements


def prepare_session(cells: Sequence[str], config: GradingConfig) -> HandIn:
    """The session as a notebook, with the files that it names, and the self-check of all that.

    A session holds every version of each cell. The latest alone are quicker to grade and to read,
    so they are handed in, unless all of them together score more.
    """
    distinct = [cell for cell in dict.fromkeys(reversed(cells)) if cell.strip()][::-1]
    beside = _files_beside(distinct, config)
    best: HandIn | None = None
    for chosen in (_latest(distinct), distinct):
        files = beside | {NOTEBOOK: _notebook(chosen)}
        report = self_check(Submission(files, "this session"), config)
        if best is None or report.score > best.report.score:
            best = HandIn(files, report, [])
        if report.all_passed or len(chosen) == len(distinct):
            break
    assert best is not None
    return best


def differences(handed_in: Report, live: Sequence[Report]) -> list[str]:
    """Where the files score differently from the functions in the session."""
    found = []
    for report in live:
        for riddle in report.by_riddle():
            score = sum(check.score for check in handed_in.by_riddle()[riddle])
            if score < report.score:
                found.append(
                    f"{riddle} scores {report.score:g} in this session, but only {score:g} in what "
                    "you hand in. Restart the session, run your cells from the top, and try again."
                )
    return found


def _latest(cells: list[str]) -> list[str]:
    """The cells, without those whose every name a later cell defines again."""
    names: list[set[str]] = [set() for _ in cells]
    for item in session_statements(cells):
        if item.statement.kind != "import":
            names[item.position] |= item.statement.binds
    return [
        cell
        for index, cell in enumerate(cells)
        if not (names[index] and any(names[index] <= later for later in names[index + 1 :]))
    ]


def _notebook(cells: list[str]) -> bytes:
    content = [notebook_cells.code(f"run-{index}", cell) for index, cell in enumerate(cells)]
    return json.dumps(notebook_cells.notebook(content), indent=1).encode()


def _files_beside(cells: list[str], config: GradingConfig) -> dict[str, bytes]:
    """The folder's Python files, and what the code names. Colab's folder holds much else."""
    code, folder = "\n".join(cells), Path.cwd()
    paths = sorted(folder.glob("[!.]*.py"))
    for package in re.findall(r"(?m)^\s*(?:from|import) +(\w+)", code):
        paths += sorted((folder / package).glob("**/*.py"))
    code += "".join(path.read_text("utf-8", "replace") for path in paths)
    paths += [folder / name for name in map(safe_name, _QUOTED.findall(code)) if name]
    files: dict[str, bytes] = {}
    room = config.settings.limits.submission_mb * 10**6 - 2 * len(code)
    for path in dict.fromkeys(paths):
        with suppress(OSError, ValueError):
            wanted = path.is_file() and not is_zip(path.name) and not is_notebook(path.name)
            if (
                wanted
                and path.stat().st_size < room
                and len(files) + 2 < config.settings.limits.files
            ):
                files[path.relative_to(folder).as_posix()] = data = path.read_bytes()
                room -= len(data)
    return files
