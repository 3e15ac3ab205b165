"""A student's report and a training experiment, as pages."""

from collections.abc import Sequence
from typing import Any

from relu_riddles.common.text import assignments
from relu_riddles.lab.experiment import Experiment
from relu_riddles.lab.formula import read_back
from relu_riddles.model.report import CheckResult, GradedAttempt, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.diagram import diagram
from relu_riddles.views.explorer import SCRIPTS, explorer_of
from relu_riddles.views.figures import FAINT, drawing, figure, png
from relu_riddles.views.fixed_scene import FixedScene, main_scene
from relu_riddles.views.given import weight_pictures
from relu_riddles.views.html import render
from relu_riddles.views.plots import fit_pictures
from relu_riddles.views.plots.neurons import neuron_picture
from relu_riddles.views.prompt import Prompt
from relu_riddles.views.rows import (
    extract,
    is_untouched,
    next_action,
    rows,
    score_of,
    status_of,
    takeaway,
)
from relu_riddles.views.scene import Scene
from relu_riddles.views.tables import experiment_tables

_FORMULA_LINES, _FORMULA_WEIGHTS = 30, 400
_NAMED_SEEDS = 7


def report_page(
    report: Report, riddles: Sequence[Riddle], prompt: Prompt, inline: bool = False
) -> str:
    """Render a report as a page, or with `inline` as a fragment for a notebook's output."""
    results = report.by_riddle()
    sections = [
        _section(
            riddle,
            results[riddle.id],
            report.attempts.get(riddle.id, GradedAttempt()),
            prompt,
            inline,
        )
        for riddle in riddles
        if riddle.id in results
    ]
    return render(
        "report.html",
        SCRIPTS if any(section["explorer"] for section in sections) else (),
        title=f"{report.submission}: {score_of(report.checks, '{} of {} points')}",
        inline=inline,
        report=report,
        sections=sections,
        next_action=next_action(report, riddles, prompt),
    )


def experiment_page(experiment: Experiment, inline: bool = False) -> str:
    riddle, best = experiment.riddle, experiment.best
    pictures = [("How training went", _history_pictures(experiment))]
    if exhibit := best.report.attempts[riddle.id].basic:
        caption = f"The fit of the run with the lowest loss (seed {best.seed})"
        pictures.append((caption, fit_pictures(Scene.of(riddle, exhibit), "the network")))
    return render(
        "training.html",
        title=f"Gradient descent on {riddle.id}",
        inline=inline,
        experiment=experiment,
        pictures=pictures,
        tables=experiment_tables(experiment),
    )


def _section(
    riddle: Riddle, checks: list[CheckResult], attempt: GradedAttempt, prompt: Prompt, inline: bool
) -> dict[str, Any]:
    section = {
        "riddle": riddle,
        "score": score_of(checks),
        "rows": rows(riddle, checks, prompt),
        "untouched": is_untouched(checks),
        "printed": extract(attempt.printed),
        "has_network": False,
        "explorer": None,
        "takeaway": takeaway(riddle, checks),
        "attempt": attempt,
        "fails": any(status_of(check) == "failed" for check in checks),
        "insides": [],
        "formula": None,
    }
    if riddle.given and not (attempt.failing or attempt.basic):
        pictures = weight_pictures(riddle.with_given(attempt.given)) if attempt.given else []
        return section | {"fits": [("The network that you were given", pictures)] * bool(pictures)}
    scene = main_scene(riddle, attempt)
    if not scene.has_network:
        return section | {"fits": [("The target", fit_pictures(scene))]}
    failed = any(c.id.name == scene.check and status_of(c) == "failed" for c in checks)
    if isinstance(scene, FixedScene):
        caption = f"Where {scene.check} fails" if scene.miss else "Your network, on an example"
        section["fits"] = [(caption, fit_pictures(scene))]
    else:
        section |= _of_circuit(scene, attempt)
        failed &= attempt.failing is not None
    return section | {"has_network": True, "explorer": explorer_of(scene, inline, failed)}


def _of_circuit(scene: Scene, attempt: GradedAttempt) -> dict[str, Any]:
    """The insides are those of the network that the first message is about."""
    assert scene.circuit
    basic, failing, circuit, riddle = attempt.basic, attempt.failing, scene.circuit, scene.riddle
    fits = [(f"Where {failing.check} fails", fit_pictures(scene))] if failing else []
    if basic and not (failing and failing.arguments == basic.arguments):
        fits.insert(0, ("Your network against the target", fit_pictures(Scene.of(riddle, basic))))
    which = f", for {assignments(scene.arguments)}" if scene.arguments else ""
    pictures = [diagram(scene), *filter(None, [neuron_picture(scene)])]
    short = circuit.neuron_count <= _FORMULA_LINES and circuit.weight_count <= _FORMULA_WEIGHTS
    return {
        "fits": fits,
        "insides": [(f"The weights, and what each neuron gives{which}", pictures)],
        "formula": read_back(circuit, riddle, scene.arguments) if short else None,
    }


@drawing()
def _history_pictures(experiment: Experiment) -> list[str]:
    pictures, tracked = [], experiment.best.history[0].slope is not None
    for name in ["loss", "slope", "centre"] if tracked else ["loss"]:
        picture = figure(3)
        axes = picture.add_subplot(xlabel="step", title=name)
        for run in experiment.runs:
            history = run.history if name == "loss" else run.history[1:]  # the start is random
            values = [getattr(snapshot, name) for snapshot in history]
            label = f"seed {run.seed}" if run.seed < _NAMED_SEEDS else None
            axes.plot([snapshot.updates for snapshot in history], values, label=label)
        if name == "loss":
            axes.axhline(experiment.flat_loss, color=FAINT, linestyle="--", label="a flat line")
            axes.set_yscale("log")
            picture.legend(loc="outside lower center", ncols=4)
        pictures.append(png(picture))
    return pictures
