"""A check without a proof is shown with no score: not as 0, and neither as failed nor as passed."""

import re

import pytest

from relu_riddles.model.findings import Finding, Kind
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from relu_riddles.views.terminal import print_next_action, print_receipt, print_report
from support import PACK

MIN = PACK.riddle("min")
UNPROVED = Finding("There is no proof.", "It has too many kinks.", kind=Kind.UNPROVED)


@pytest.mark.parametrize(
    ("proved", "total"), [(0, "no score"), (3, "15/20 so far, and no score for 1 check")]
)
def test_the_terminal_the_page_and_the_notebook_say_so(capsys, proved, total):
    ids = list(map(MIN.check_id, MIN.checks))
    checks = [CheckResult(name, "passed", 5, Finding(""), "proved") for name in ids[:proved]]
    checks += [CheckResult.unmet(name, 5, UNPROVED, neurons=9) for name in ids[proved:]]
    report = Report("sample", True, checks)
    print_report(report, [MIN], Shell())
    print_next_action(report, [MIN], Shell())
    print_receipt({}, report, "now")
    pages = [report_page(report, [MIN], Shell(), inline) for inline in (False, True)]
    texts = [re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page) for page in pages]
    for text in [capsys.readouterr().out, *texts]:
        assert total in text and re.search(r"no score\s+-/5", text) and "too many kinks" in text
        assert not re.search(r"fail|\b0/|\b0 of", text) and text.count("passed") == proved
