"""A student's report and a training experiment, as pages."""

import base64
import html
from collections.abc import Sequence
from typing import Any

from relu_riddles.common.text import assignments, number
from relu_riddles.lab.experiment import Experiment
from relu_riddles.lab.formula import read_back
from relu_riddles.model.report import CheckResult, GradedAttempt, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.diagram import diagram
from relu_riddles.views.explorer import SCRIPTS, explorer_data
from relu_riddles.views.figures import FAINT, drawing, figure, png
from relu_riddles.views.html import render
from relu_riddles.views.plots import fit_pictures
from relu_riddles.views.plots.neurons import neuron_picture
from relu_riddles.views.prompt import Prompt
from relu_riddles.views.rows import extract, is_untouched, next_step, rows, takeaway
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
        title=f"{report.submission}: {number(report.score)} of {number(report.max_score)} points",
        inline=inline,
        report=report,
        sections=sections,
        next_step=next_step(report, riddles, prompt),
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


def download_link(name: str, data: bytes) -> str:
    address = f"data:application/zip;base64,{base64.b64encode(data).decode()}"
    return f'<a download="{html.escape(name)}" href="{address}">Download {html.escape(name)}</a>'


def _section(
    riddle: Riddle, checks: list[CheckResult], attempt: GradedAttempt, prompt: Prompt, inline: bool
) -> dict[str, Any]:
    section = {
        "riddle": riddle,
        "score": number(sum(check.score for check in checks)),
        "most": number(sum(check.max_score for check in checks)),
        "rows": rows(riddle, checks, prompt),
        "untouched": is_untouched(checks),
        "printed": extract(attempt.printed),
        "explorer": "",
        "takeaway": takeaway(riddle, checks),
        "attempt": attempt,
        "insides": [],
        "formula": None,
    }
    basic, failing = attempt.basic, attempt.failing
    if not (main := failing or basic):
        return section | {"fits": [("The target", fit_pictures(Scene.of(riddle, None)))]}
    # The insides are those of the network that the first message is about.
    scene, circuit = Scene.of(riddle, main), main.circuit
    fits = [(f"Where {failing.check} fails", fit_pictures(scene))] if failing else []
    if basic and not (failing and failing.arguments == basic.arguments):
        fits.insert(0, ("Your network against the target", fit_pictures(Scene.of(riddle, basic))))
    which = f", for {assignments(main.arguments)}" if main.arguments else ""
    pictures = [diagram(scene), *filter(None, [neuron_picture(scene)])]
    insides = [(f"The weights, and what each neuron gives{which}", pictures)]
    short = circuit.neuron_count <= _FORMULA_LINES and circuit.weight_count <= _FORMULA_WEIGHTS
    formula = read_back(circuit, riddle, main.arguments) if short else None
    return section | {
        "fits": fits,
        "insides": insides,
        "formula": formula,
        "explorer": explorer_data(scene, inline),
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
            axes.plot([snapshot.step for snapshot in history], values, label=label)
        if name == "loss":
            axes.axhline(experiment.flat_loss, color=FAINT, linestyle="--", label="a flat line")
            axes.set_yscale("log")
            picture.legend(loc="outside lower center", ncols=4)
        pictures.append(png(picture))
    return pictures
