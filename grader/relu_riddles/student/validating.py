"""What the hand-out's test cells do, for nbgrader's Validate: they self-check the saved files."""

import os
import re
import textwrap
from pathlib import Path

from relu_riddles.catalogue.pack import Pack
from relu_riddles.grading.checks import declared_checks
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.student.self_check import (
    handout_pack,
    read_own_files,
    self_check,
    self_check_config,
)

_WIDTH = 80  # nbgrader cuts longer lines off
_last: dict[tuple[Path, str, str], Report] = {}


def is_validating() -> bool:
    return os.environ.get("NBGRADER_VALIDATING") == "1"


def saved_report(pack: Pack, riddle_id: str) -> Report:
    """The self-check of one riddle in this folder. It is run again only if a file has changed."""
    config = self_check_config(Path.cwd(), pack, (riddle_id,))
    submission = read_own_files(Path.cwd(), config.settings.limits)
    if (key := (pack.root, riddle_id, submission.digest())) not in _last:
        _last[key] = self_check(submission, config)
    return _last[key]


def failures(pack: Pack, check_id: str | None) -> list[CheckResult]:
    """What the test cell of one check, or of all, has to report."""
    notebook = Path(NOTEBOOK).read_text("utf-8", "replace") if Path(NOTEBOOK).is_file() else ""
    present = re.findall(r'validate\(\\"([\w.]+)\\"\)', notebook)
    declared = declared_checks(handout_pack(Path.cwd(), pack).riddles)
    wanted = list(declared)
    if check_id:
        # The first cell also reports for those that were deleted.
        deleted = [name for name in declared if name not in present and present[:1] == [check_id]]
        wanted = [CheckId(check_id), *deleted]
    riddles = dict.fromkeys(name.riddle for name in wanted)
    results = (check for riddle in riddles for check in saved_report(pack, riddle).checks)
    return [check for check in results if check.id in wanted and check.status != "passed"]


def in_words(check: CheckResult) -> str:
    return textwrap.fill(f"{check.id} does not pass. {check.message}", _WIDTH)
