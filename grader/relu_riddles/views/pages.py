"""A student's report and a training experiment, as pages."""

import base64
import html
from collections.abc import Sequence
from typing import Any

from relu_riddles.common.text import number
from relu_riddles.lab.experiment import Experiment
from relu_riddles.lab.formula import read_back
from relu_riddles.model.report import CheckResult, GradedAttempt, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.diagram import diagram
from relu_riddles.views.figures import FAINT, drawing, figure, png
from relu_riddles.views.html import render
from relu_riddles.views.plots import fit_picture, neuron_picture
from relu_riddles.views.rows import rows, takeaway
from relu_riddles.views.tables import experiment_tables

_FORMULA_LINES, _FORMULA_WEIGHTS = 30, 400


def report_page(report: Report, riddles: Sequence[Riddle], inline: bool = False) -> str:
    """Render a report as a page, or with `inline` as a fragment for a notebook's output."""
    results = report.by_riddle()
    sections = [
        _section(riddle, results[riddle.id], report.attempts.get(riddle.id, GradedAttempt()))
        for riddle in riddles
        if riddle.id in results
    ]
    title = f"{report.submission}: {number(report.score)} of {number(report.max_score)} points"
    return render("report.html", title=title, inline=inline, report=report, sections=sections)


def experiment_page(experiment: Experiment, inline: bool = False) -> str:
    riddle, best = experiment.riddle, experiment.best
    pictures = [("The loss of each run", _loss_picture(experiment))]
    if exhibit := best.report.attempts[riddle.id].basic:
        caption = f"The fit of the run with the lowest loss (seed {best.seed})"
        pictures.append((caption, fit_picture(riddle, exhibit, "the trained network")))
    return render(
        "tables.html",
        title=f"Gradient descent on {riddle.id}",
        inline=inline,
        lead=[experiment.setup, experiment.summary],
        pictures=pictures,
        tables=experiment_tables(experiment),
        closing=experiment.lesson,
    )


def download_link(name: str, data: bytes) -> str:
    address = f"data:application/zip;base64,{base64.b64encode(data).decode()}"
    return f'<a download="{html.escape(name)}" href="{address}">Download {html.escape(name)}</a>'


def _section(riddle: Riddle, checks: list[CheckResult], attempt: GradedAttempt) -> dict[str, Any]:
    section = {
        "riddle": riddle,
        "score": number(sum(check.score for check in checks)),
        "most": number(sum(check.max_score for check in checks)),
        "rows": rows(checks),
        "takeaway": takeaway(riddle, checks),
        "attempt": attempt,
        "fits": [],
        "insides": [],
        "formula": None,
    }
    basic, failing = attempt.basic, attempt.failing
    if not (main := basic or failing):
        return section
    fits = [(f"Where {failing.check} fails", fit_picture(riddle, failing))] if failing else []
    if basic and not (failing and failing.arguments == basic.arguments):
        fits.insert(0, ("Your network against the target", fit_picture(riddle, basic)))
    insides = [("The network and its weights", diagram(main.circuit, riddle.inputs))]
    if neurons := neuron_picture(riddle, main):
        insides.append(("What each neuron outputs", neurons))
    circuit = main.circuit
    short = circuit.neuron_count <= _FORMULA_LINES and circuit.weight_count <= _FORMULA_WEIGHTS
    formula = read_back(circuit, riddle) if basic and short else None
    return section | {"fits": fits, "insides": insides, "formula": formula}


@drawing()
def _loss_picture(experiment: Experiment) -> str:
    tracked = experiment.best.history[0].slope is not None
    quantities = ["loss", "slope", "centre"] if tracked else ["loss"]
    picture = figure(3)
    panels = picture.subplots(1, len(quantities), squeeze=False)[0]
    for axes, name in zip(panels, quantities, strict=True):
        for run in experiment.runs:
            history = run.history if name == "loss" else run.history[1:]  # the start is random
            values = [getattr(snapshot, name) for snapshot in history]
            axes.plot([snapshot.step for snapshot in history], values, label=f"seed {run.seed}")
        axes.set(xlabel="step", title=name)
    panels[0].axhline(
        experiment.flat_loss, color=FAINT, linestyle="--", label="predicting the mean"
    )
    panels[0].set_yscale("log")
    picture.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=7)
    return png(picture)
