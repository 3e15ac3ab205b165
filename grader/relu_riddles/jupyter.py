"""The public functions for a notebook or any other live Python session."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from relu_riddles.common.errors import InputError
from relu_riddles.course.delivery import deliver
from relu_riddles.lab.explaining import explanation
from relu_riddles.model.pack import Pack, open_pack
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.student import validating
from relu_riddles.student.hints import hints
from relu_riddles.student.live import check_live
from relu_riddles.student.saved import as_graded
from relu_riddles.student.self_check import handout_settings, self_check_config
from relu_riddles.student.session import differences, prepare_session
from relu_riddles.student.submit import NotHandedIn
from relu_riddles.views import pages, terminal

Builder = Callable[..., object]
PackFolder = str | os.PathLike[str] | None


class CheckOutcome:
    """What `check` found. It has been shown already, so as a cell's value it shows nothing."""

    def __init__(self, report: Report) -> None:
        self.score, self.max_score = report.score, report.max_score
        self.checks, self._results = report.published()["checks"], report.checks

    def points(self, check_id: str) -> float:
        """The points earned on one check, such as "min.accuracy", or 0.0 if it did not run."""
        own = [check for check in self._results if check.id == check_id]
        if validating.is_validating():  # the test cells of the first release's hand-outs call this
            for failure in (check for check in own if check.status != "passed"):
                print(validating.in_words(failure), file=sys.stderr)
        return float(sum(check.score for check in own))

    def __repr__(self) -> str:
        return f"<{self.score:g} of {self.max_score:g} points>"

    def _ipython_display_(self) -> None:
        pass


class _Text(str):
    """A string that a notebook or a prompt shows as it reads, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def check(builder: Builder, riddle: str | None = None, *, pack: PackFolder = None) -> CheckOutcome:
    """Run the self-check on a builder, and show verdicts and pictures: `check(build_min)`.

    `riddle` is the riddle's id, for a builder with another name. `pack` is a folder of riddles.
    """
    opened, chosen = _riddle_of(builder, riddle, pack)
    if validating.is_validating():
        return CheckOutcome(validating.saved_report(opened, chosen.id))
    report = check_live(builder, chosen, opened, handout_settings(Path.cwd(), opened), chosen.id)
    if (cells := _cells_run()) and getattr(builder, "__name__", "") == chosen.builder:
        report = as_graded(report, chosen, opened, cells)
    if not _displayed(lambda: pages.report_page(report, [chosen], inline=True)):
        terminal.print_report(report, [chosen])
    return CheckOutcome(report)


def explain(builder: Builder, riddle: str | None = None, *, pack: PackFolder = None) -> str:
    """Return the network for the default arguments as a formula: `explain(build_min)`."""
    opened, chosen = _riddle_of(builder, riddle, pack)
    settings, first = handout_settings(Path.cwd(), opened), chosen.check_id(chosen.checks[0])
    report = check_live(builder, chosen, opened, settings, first)
    return _Text(explanation(report, chosen))


def train(riddle: str | Builder, seeds: int | None = None, *, pack: PackFolder = None) -> None:
    """Show what gradient descent learns, in `seeds` runs: `train("min")`. It can spoil it."""
    from relu_riddles.views.training import print_experiment, train_with_progress

    if seeds is not None and seeds < 1:
        raise InputError("`seeds` must be at least 1.")
    opened = _pack(pack)
    chosen = opened.riddle(riddle if isinstance(riddle, str) else riddle.__name__)
    experiment = train_with_progress(opened, chosen, seeds)
    if not _displayed(lambda: pages.experiment_page(experiment, inline=True)):
        print_experiment(experiment)


def hint(riddle: str, level: int = 1, *, pack: PackFolder = None) -> None:
    """Show a riddle's hints up to `level`, mildest first: `hint("min")`."""
    chosen = _pack(pack).riddle(riddle)
    print(hints(chosen, level, more=f'hint("{chosen.id}", {level + 1})'))


def submit(student: str | None = None, *, pack: PackFolder = None) -> None:
    """Hand in the code that this notebook's session has run: `submit("your id")`.

    Where there is no exchange, it writes a zip for you to upload, and offers it as a download.
    """
    if validating.is_validating():
        return
    if not (shell := _shell()):
        raise InputError("submit() works in a notebook. In a terminal, run `riddles submit`.")
    opened, folder = _pack(pack), Path.cwd()
    config = self_check_config(folder, opened)
    # On Colab there is only the notebook, and no file that says which riddles were chosen.
    defined = [o.riddle.id for o in opened.on_offer if o.riddle.builder in shell.user_ns]
    if not config.settings.riddles and set(defined) - {riddle.id for riddle in opened.riddles}:
        config = replace(config, pack=opened.choose(defined))
    hand_in, opened = prepare_session(_cells_run(), config), config.pack
    live = []
    for riddle in opened.riddles:
        with suppress(InputError, KeyError):  # it is not defined, or cannot be copied
            builder = shell.user_ns[riddle.builder]
            live.append(check_live(builder, riddle, opened, config.settings, riddle.id))
    warnings = [*differences(hand_in.report, live), *hand_in.report.attention]
    terminal.print_report(hand_in.report, opened.riddles)
    for warning in warnings:
        print(f"WARNING: {warning}", file=sys.stderr)
    try:
        delivery = deliver(hand_in, folder, config.settings, student, zip_file=None)
    except NotHandedIn as error:
        raise InputError(f"NOT handed in. {error}") from None
    terminal.print_receipt(hand_in.hashes, hand_in.report, delivery.time)
    print(f"\n{delivery.message}")
    if delivery.zip_file:
        _offer(delivery.zip_file)


def validate(check_id: str | None = None) -> None:
    """Say whether the saved files pass one check, or all: `validate("min.accuracy")`.

    The hand-out's test cells call this. nbgrader takes what goes to standard error for a failure.
    """
    failures = validating.failures(_pack(None), check_id)
    for failure in failures:
        print(validating.in_words(failure), file=sys.stderr)
    if not failures:
        print(f"The self-check finds no fault in {check_id or 'your saved files'}.")


def _pack(folder: PackFolder) -> Pack:
    shared_launcher()
    return open_pack(os.fspath(folder) if folder else os.environ.get("RIDDLES_PACK"))


def _riddle_of(builder: Builder, riddle_id: str | None, folder: PackFolder) -> tuple[Pack, Riddle]:
    pack, name = _pack(folder), getattr(builder, "__name__", "")
    example = pack.riddles[0]
    if not callable(builder) or hasattr(builder, "forward"):
        raise InputError(f"Pass the builder itself, without calling it: check({example.builder}).")
    if not riddle_id and not (name.startswith("build_") and pack.offers_riddle(name)):
        raise InputError(
            f"{name or 'This'} is not the name of a riddle's builder. Rename it, or say which "
            f'riddle it answers: check(builder, "{example.id}").'
        )
    return pack, pack.riddle(riddle_id or name)


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _cells_run() -> list[str]:
    return list(shell.history_manager.input_hist_raw) if (shell := _shell()) else []


def _displayed(page: Callable[[], str]) -> bool:
    """Show the page if this is a notebook's kernel."""
    if in_kernel := hasattr(_shell(), "kernel"):
        data = {"text/html": page(), "text/plain": "(results, as HTML)"}
        sys.modules["IPython"].display.display(data, raw=True)
    return in_kernel


def _offer(path: Path) -> None:
    """Let the student download a file. Colab blocks links, and has a function of its own."""
    if "google.colab" in sys.modules:
        import_module("google.colab.files").download(str(path))
    else:
        _displayed(lambda: pages.download_link(path.name, path.read_bytes()))
