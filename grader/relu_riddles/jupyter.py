"""`check`, `explain` and `train` for a notebook or any other live Python session."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from relu_riddles.errors import InputError
from relu_riddles.grading.own_work import handout_settings, live_entry, live_rules
from relu_riddles.grading.scoring import grade
from relu_riddles.lab.formula import formula_of
from relu_riddles.pack import Pack, open_pack
from relu_riddles.report import Report
from relu_riddles.riddle import Riddle
from relu_riddles.sandbox.launcher import shared_launcher
from relu_riddles.views import pages, terminal

Builder = Callable[..., object]
PackFolder = str | os.PathLike[str] | None


class CheckOutcome:
    """What `check` found. It has been shown already, so as a cell's value it shows nothing."""

    def __init__(self, report: Report) -> None:
        self.score, self.max_score = report.score, report.max_score
        self.checks = report.published()["checks"]

    def points(self, check_id: str) -> float:
        """Earned on one check, such as "min.accuracy"; 0.0 for one that the self-check lacks."""
        return float(sum(check["score"] for check in self.checks if check["id"] == check_id))

    def __repr__(self) -> str:
        return f"<{self.score:g} of {self.max_score:g} points>"

    def _ipython_display_(self) -> None:
        pass


class _Text(str):
    """A string that a notebook or a prompt shows as it reads, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def check(builder: Builder, riddle: str | None = None, *, pack: PackFolder = None) -> CheckOutcome:
    """Run the self-check on a builder, such as `build_min`, and show verdicts and pictures.

    The riddle is known from the function's name, unless `riddle` gives its id.
    """
    chosen, report = _self_check(builder, riddle, pack, first_only=False)
    if not _displayed(lambda: pages.report_page(report, [chosen], inline=True)):
        terminal.print_report(report, [chosen])
    return CheckOutcome(report)


def explain(builder: Builder, riddle: str | None = None, *, pack: PackFolder = None) -> str:
    """The network that a builder gives for its default arguments, read back as a formula."""
    chosen, report = _self_check(builder, riddle, pack, first_only=True)
    return _Text(formula_of(report, chosen))


def train(riddle: str | Builder, seeds: int | None = None, *, pack: PackFolder = None) -> None:
    """Run gradient descent on a riddle, and show what it learns. It can spoil the riddle."""
    from relu_riddles.views.training import print_experiment, train_with_progress

    if seeds is not None and seeds < 1:
        raise InputError("`seeds` must be at least 1.")
    opened = _pack(pack)
    chosen = opened.riddle(riddle if isinstance(riddle, str) else riddle.__name__)
    experiment = train_with_progress(opened, chosen, seeds)
    if not _displayed(lambda: pages.experiment_page(experiment, inline=True)):
        print_experiment(experiment)


def _pack(folder: PackFolder) -> Pack:
    shared_launcher()
    return open_pack(os.fspath(folder) if folder else os.environ.get("RIDDLES_PACK"))


def _self_check(
    builder: Builder, riddle_id: str | None, folder: PackFolder, first_only: bool
) -> tuple[Riddle, Report]:
    pack, name = _pack(folder), getattr(builder, "__name__", "")
    example = pack.riddles[0]
    if not callable(builder) or hasattr(builder, "forward"):
        raise InputError(f"Pass the builder itself, without calling it: check({example.builder}).")
    if not riddle_id and all(name != riddle.builder for riddle in pack.riddles):
        raise InputError(
            f"{name or 'This'} is not the name of a riddle's builder. Rename it, or say which "
            f'riddle it answers: check(builder, "{example.id}").'
        )
    riddle = pack.riddle(riddle_id or name)
    only = riddle.check_id(riddle.checks[0]) if first_only else riddle.id
    rules = live_rules(pack, handout_settings(Path.cwd(), pack), (only,))
    return riddle, grade(rules, [live_entry(name or riddle.builder, builder, riddle)])[0]


def _displayed(page: Callable[[], str]) -> bool:
    """Show the page if this is a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        return False
    ipython.display.display({"text/html": page(), "text/plain": "(results, as HTML)"}, raw=True)
    return True
