"""The public functions for a notebook or any other live Python session."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.common.errors import InputError
from relu_riddles.course.delivery import deliver
from relu_riddles.grading.config import GradingConfig
from relu_riddles.lab.experiment import training_plan
from relu_riddles.lab.explaining import explanation
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import SETTINGS_FILE
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.student import validating
from relu_riddles.student.hints import hints
from relu_riddles.student.live import better_in_session, check_live, live_config
from relu_riddles.student.replay import replaying
from relu_riddles.student.saved import as_graded
from relu_riddles.student.self_check import handout_settings, self_check_config
from relu_riddles.student.submit import NotHandedIn, prepare_hand_in, require_one_assignment
from relu_riddles.views import notebook, pages, terminal
from relu_riddles.views.explorer import play_page
from relu_riddles.views.hand_in import hand_in_page
from relu_riddles.views.notebook import one_line_errors
from relu_riddles.views.prompt import Notebook
from relu_riddles.views.rows import score_of
from relu_riddles.views.training import print_experiment, train_with_progress

Builder = Callable[..., object]
PackFolder = str | os.PathLike[str] | None


class CheckOutcome:
    """What `check` found. It has been shown already, so as a cell's value it shows nothing."""

    def __init__(self, report: Report) -> None:
        self.score, self.max_score = report.score, report.max_score
        self.checks, self._results = report.published()["checks"], report.checks

    def points(self, check_id: str) -> float:
        """The points earned on one check, such as "min.accuracy", or 0.0 if it did not run."""
        return float(sum(check.score for check in self._results if check.id == check_id))

    def __repr__(self) -> str:
        return f"<{score_of(self._results, '{} of {} points')}>"

    def _ipython_display_(self) -> None:
        pass


class _Text(str):
    """A string that a notebook or a prompt shows as it reads, without quotes."""

    def __repr__(self) -> str:
        return str(self)


@one_line_errors
def check(
    builder: Builder, riddle: str | None = None, *, pack: PackFolder = None, **arguments: int
) -> CheckOutcome:
    """Run the self-check on a builder, and show verdicts and pictures: `check(build_min)`.

    `riddle` is the riddle's id, for a builder with another name. `pack` is a folder of riddles.
    To replay a failure, give the builder's arguments: `check(build_is_even, n=5)`.
    """
    opened, chosen = _riddle_of(builder, riddle, pack)
    if validating.is_validating():
        return CheckOutcome(validating.saved_report(opened, chosen.id))
    report = check_live(builder, chosen, _live_config(chosen, opened, arguments))
    name = getattr(builder, "__name__", "builder")
    if (cells := _cells_run()) and name == chosen.builder and not arguments:
        saved = replace(self_check_config(Path.cwd(), opened, (chosen.id,)), on_slow_call=_say)
        report = as_graded(report, chosen, saved, cells)
    prompt = Notebook(name, os.fspath(pack or ""), whole=not arguments)
    if not notebook.displayed(lambda: pages.report_page(report, [chosen], prompt, inline=True)):
        terminal.print_report(report, [chosen], prompt, unfolded=True)
        terminal.print_next_action(report, [chosen], prompt)
    return CheckOutcome(report)


@one_line_errors
def explain(
    builder: Builder,
    riddle: str | None = None,
    *,
    pack: PackFolder = None,
    at: object = None,
    **arguments: int,
) -> str:
    """Return the network as a formula: `explain(build_min)`.

    `at` is an input to follow through every neuron, and any further keywords are arguments for
    the builder: `explain(build_is_even, n=5, at=17)`.
    """
    opened, chosen = _riddle_of(builder, riddle, pack)
    config = _live_config(chosen, opened, arguments or dict(chosen.parameters))
    return _Text(explanation(check_live(builder, chosen, config), chosen, at))


@one_line_errors
def play(riddle: str | Builder, *, pack: PackFolder = None) -> None:
    """Show a blank network with sliders, to try out ideas: `play("min")`."""
    chosen = _pack(pack).riddle(_name_of(riddle))
    if not notebook.displayed(lambda: play_page(chosen, inline=True)):
        raise InputError(
            f"play() works in a notebook. In a terminal, run `riddles play {chosen.id}`."
        )


@one_line_errors
def train(
    riddle: str | Builder,
    seeds: int | None = None,
    *,
    pack: PackFolder = None,
    width: int | None = None,
    steps: int | None = None,
) -> None:
    """Show what gradient descent learns: `train("min")`. That can give the answer away.

    It makes `seeds` runs of `steps` steps, with `width` ReLUs in each hidden layer.
    """
    opened = _pack(pack)
    chosen = opened.riddle(_name_of(riddle))
    experiment = train_with_progress(opened, chosen, training_plan(chosen, seeds, width, steps))
    if not notebook.displayed(lambda: pages.experiment_page(experiment, inline=True)):
        print_experiment(experiment)


@one_line_errors
def hint(riddle: str | Builder, level: int = 1, *, pack: PackFolder = None) -> None:
    """Show hints up to `level`, for a riddle or a check: `hint("min")`, `hint("min.budget", 2)`."""
    if not isinstance(level, int):
        raise InputError(f"The level must be a whole number, and not {level!r}.")
    name, prompt = _name_of(riddle), Notebook(pack=os.fspath(pack or ""))
    print(hints(_pack(pack), name, level, more=prompt.hint(name, level + 1)))


@one_line_errors
def submit(student: str | None = None, *, pack: PackFolder = None) -> None:
    """Hand in your saved files, and the code that this session has run: `submit("your id")`.

    Where there is no exchange, it writes a zip for you to upload, and offers it as a download.
    """
    if validating.is_validating():
        return
    student = None if student is None else str(student)  # an id may be typed as a number
    if not (shell := notebook.shell()):
        raise InputError("submit() works in a notebook. In a terminal, run `riddles submit`.")
    opened, folder = _pack(pack), _assignment_folder(Path(shell.starting_dir))
    require_one_assignment(folder)
    config = replace(self_check_config(folder, opened), on_slow_call=_say)
    # On Colab there is only the notebook, and no file that says which riddles were chosen.
    defined = [o.riddle.id for o in opened.on_offer if o.riddle.builder in shell.user_ns]
    if not config.settings.riddles and set(defined) - {riddle.id for riddle in opened.riddles}:
        config = replace(config, pack=opened.choose(defined))
    hand_in = prepare_hand_in(folder, config, _cells_run())
    better = better_in_session(hand_in.report, shell.user_ns, config)
    hand_in = replace(hand_in, warnings=[*hand_in.warnings, *better])
    try:
        time, outcome, zip_file = deliver(hand_in, folder, config.settings, student, zip_file=None)
    except NotHandedIn as error:
        raise InputError(f"NOT handed in. {error}") from None
    link = None if notebook.is_colab() else zip_file  # Colab blocks links
    prompt, riddles = Notebook(pack=os.fspath(pack or "")), config.pack.riddles
    text = "\n".join([outcome, *(f"WARNING: {warning}" for warning in hand_in.warnings)])
    page = partial(hand_in_page, hand_in, riddles, prompt, outcome, time, link)
    if not notebook.displayed(page, text):
        terminal.print_report(hand_in.report, riddles, prompt)
        terminal.print_receipt(hand_in.hashes, hand_in.report, time)
        print(f"\n{text}")
    if zip_file and notebook.is_colab():
        notebook.download_on_colab(zip_file)


@one_line_errors
def validate(check_id: str | None = None) -> None:
    """Say whether the saved files pass one check, or all: `validate("min.accuracy")`.

    The hand-out's test cells call this. nbgrader takes what goes to standard error for a failure.
    """
    failures = validating.failures(_pack(None), check_id)
    for failure in failures:
        print(validating.in_words(failure), file=sys.stderr)
    if not failures:
        print(f"The self-check finds no mistake in {check_id or 'your saved files'}.")


def _pack(folder: PackFolder) -> Pack:
    if not isinstance(folder, str | os.PathLike | None):
        raise InputError(f"`pack` must be the path of a folder, and not {folder!r}.")
    shared_launcher()
    return open_pack(os.fspath(folder) if folder else os.environ.get("RIDDLES_PACK"))


def _assignment_folder(started_in: Path) -> Path:
    """The kernel's folder, unless a cell has taken it out of the hand-out's."""
    left = (started_in / SETTINGS_FILE).exists() and not Path(SETTINGS_FILE).exists()
    return started_in if left else Path.cwd()


def _name_of(riddle: object) -> str:
    """A riddle may be given by its id or by its builder."""
    return getattr(riddle, "__name__", str(riddle))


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


def _live_config(riddle: Riddle, pack: Pack, arguments: dict[str, int]) -> GradingConfig:
    config = live_config(riddle, pack, handout_settings(Path.cwd(), pack))
    return replaying(replace(config, on_slow_call=_say), arguments)


def _say(line: str) -> None:
    print(line, flush=True)


def _cells_run() -> list[str]:
    return list(shell.history_manager.input_hist_raw) if (shell := notebook.shell()) else []
