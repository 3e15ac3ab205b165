"""The stubs, the statement and the notebook."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.common.text import counted
from relu_riddles.model.blueprint import USUAL_UNITS, Unit
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.packs import cells

STATEMENT = "RIDDLES.md"
STUB_LINE = "raise NotImplementedError  # replace this line with your network"
_IMPORTS = "import torch\nfrom torch import nn"

_FIRST_CELL = f"""\
import importlib.util


def install_riddles():
    \"\"\"Install the .whl file of your course, which must lie beside this notebook.\"\"\"
    import glob, os, subprocess, sys

    if not glob.glob("relu_riddles-*.whl") and "google.colab" in sys.modules:
        importlib.import_module("google.colab.files").upload()
    wheels = sorted(glob.glob("relu_riddles-*.whl"), key=os.path.getmtime)
    if not wheels:
        sys.exit("Put your course's .whl file beside this notebook, and run this again.")
    pip = [sys.executable, "-m", "pip", "install", wheels[-1]]
    if (done := subprocess.run(pip, capture_output=True, text=True)).returncode:
        sys.exit(done.stderr)
    importlib.invalidate_caches()


if not importlib.util.find_spec("relu_riddles"):
    install_riddles()

{_IMPORTS}

from relu_riddles import check, explain, hint, play, submit, train"""

# It stands alone, so that it works whichever other cells are left.
_TEST_CELL = "from relu_riddles import validate\n\nvalidate({})"
_LAST = "## Before you hand in\n\nSave the notebook. This cell then checks the saved files."

_IN_FILES = """\
Fill in {files}. Then, in a terminal in this folder:

    riddles check                       your score, and what to try next
    riddles check --watch               the same, each time that you save
    riddles check --html report.html    with pictures of your networks
    riddles hint {first:<22} a hint; add --level 2 or --level 3 for more
    riddles play {first:<22} a page on which to build a network with sliders
    riddles explain {first:<19} your network as a formula; --at follows one input
    riddles submit                      hand in, finished or not{training}"""
_TRAIN_IN_FILES = """

Once you have solved a riddle, `riddles train {}` shows how gradient descent does on it."""

_IN_NOTEBOOK = """\
Run the first code cell, fill in each builder, and run the `check` cell under it.

- `play("{first}")` lets you build a network with sliders.
- `explain(build_{first})` reads your network back as a formula. With `at=...` it follows one input.
- `hint("{first}")` gives a hint, and `hint("{first}", 2)` a stronger one.{training}
- To hand in, **save the notebook**, and run `riddles submit` in a terminal in this folder. With no
  terminal, as on Colab, run your answers' cells and then `submit("your student id")`."""
_TRAIN_IN_NOTEBOOK = """
- `train("{}")` lets gradient descent try a riddle. Solve it first."""

_FURTHER_PARTS = ("units", "outputs", "shape", "steps", "cells")
_UNITS = {
    Unit.RELU: "ReLUs",
    Unit.KINKS: "kinks (ReLU, leaky ReLU, abs, clamp)",
    Unit.STEPS: "steps",
    Unit.SIGMOID: "one final sigmoid",
}

_EITHER = f"""

You may answer a riddle in {NOTEBOOK} or in its .py file. If you do both, the better one counts."""


@dataclass(frozen=True)
class Handout:
    """The students' files. `further` has the points and description of hidden-only checks."""

    riddles: Sequence[Riddle]
    settings: Settings
    further: Mapping[str, tuple[float, str]] = field(default_factory=dict)

    def files(self, stubs: bool, notebook: bool, grade_cells: bool = False) -> dict[str, str]:
        either = _EITHER if stubs and notebook else ""
        files = {}
        if stubs:
            parts = [
                self._primer(_IN_FILES + either, _TRAIN_IN_FILES),
                *map(self._statement, self.riddles),
            ]
            files[STATEMENT] = "\n".join(parts)
            files |= {riddle.filename: self._stub(riddle) for riddle in self.riddles}
        if notebook:
            content = cells.notebook(list(self._cells(either, grade_cells)))
            files[NOTEBOOK] = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
        return files

    def _checks(self, riddle: Riddle) -> Iterator[tuple[str, float, str]]:
        for check in riddle.checks:
            name = riddle.check_id(check)
            needs = f" Checked once {check.needs} passes." if check.needs else ""
            yield name, self.settings.points_of(name, check.points), check.rule + needs
        for name, (points, description) in self.further.items():
            if name.startswith(f"{riddle.id}."):
                yield name, points, f"{description} (Not part of the self-check.)"

    def _primer(self, workflow: str, on_training: str) -> str:
        limits, folder = self.settings.limits, Path(__file__).with_name("primer")
        needed = {part for riddle in self.riddles for part in _parts_of_primer(riddle)}
        parts = ["basics", *(part for part in _FURTHER_PARTS if part in needed)]
        return "".join((folder / f"{part}.md").read_text("utf-8") for part in parts).format(
            workflow=workflow.format(
                files=", ".join(f"`{riddle.filename}`" for riddle in self.riddles),
                first=self.riddles[0].id,
                training=_training(self.riddles, on_training),
            ),
            limits=textwrap.fill(
                f"One call of a builder may take {counted(limits.call_seconds, 'second')}, all "
                f"its calls together {limits.riddle_seconds:g}, and it may use "
                f"{limits.memory_mib:,} MiB. A network may have {limits.neurons:,} neurons and "
                f"{limits.weights:,} non-zero weights.",
                100,
            ),
        )

    def _statement(self, riddle: Riddle) -> str:
        checks = list(self._checks(riddle))
        total = counted(sum(points for _, points, _ in checks), "point")
        rows = (f"| `{name}` | {points:g} | {_markdown(rule)} |" for name, points, rule in checks)
        paragraphs = _task(riddle).split("\n\n")
        return "\n".join(
            [
                f"## {riddle.id}: {riddle.title} ({total})\n",
                f"Write `{_signature(riddle)}`.\n",
                *(f"{p if p.startswith(' ') else _markdown(p)}\n" for p in paragraphs),
                "| check | points | passes when |\n|---|---|---|",
                *rows,
                "",
            ]
        )

    def _stub(self, riddle: Riddle) -> str:
        rules = (
            textwrap.fill(
                f"{name} ({counted(points, 'point')}): {rule}", 96, subsequent_indent="    "
            )
            for name, points, rule in self._checks(riddle)
        )
        about = "\n\n".join(
            [
                riddle.title,
                _task(riddle),
                "\n".join(rules),
                f"{STATEMENT} has the rules and a worked example.\n"
                f"Check your work with `riddles check {riddle.id}`.",
            ]
        )
        escaped = about.replace("\\", "\\\\").replace('"""', r"\"\"\"")
        return f'"""{escaped}\n"""\n\n{_IMPORTS}\n\n\n{_builder(riddle)}\n'

    def _cells(self, either: str, grade_cells: bool) -> Iterator[cells.NotebookCell]:
        yield cells.markdown("primer", self._primer(_IN_NOTEBOOK + either, _TRAIN_IN_NOTEBOOK))
        yield cells.code("imports", _FIRST_CELL)
        for riddle in self.riddles:
            yield cells.markdown(riddle.id + cells.STATEMENT_SUFFIX, self._statement(riddle))
            yield cells.answer(riddle.id, _builder(riddle))
            yield cells.code(f"{riddle.id}-check", f"{riddle.id}_result = check({riddle.builder})")
            for name, points, _ in self._checks(riddle) if grade_cells else ():
                yield cells.graded(name, _TEST_CELL.format(f'"{name}"'), points)
        if not grade_cells:  # without any, nbgrader's Validate would always report success
            total = sum(points for riddle in self.riddles for _, points, _ in self._checks(riddle))
            yield cells.markdown("last", _LAST)
            yield cells.graded("all", _TEST_CELL.format(""), total)


def _signature(riddle: Riddle) -> str:
    parameters = ", ".join(f"{name}: int = {value}" for name, value in riddle.parameters.items())
    return f"{riddle.builder}({parameters})"


def _training(riddles: Sequence[Riddle], sentence: str) -> str:
    return next((sentence.format(riddle.id) for riddle in riddles if riddle.training), "")


def _parts_of_primer(riddle: Riddle) -> list[str]:
    uses = {
        "units": set(riddle.units) != set(USUAL_UNITS),
        "outputs": riddle.blueprint().outputs > 1,
        "shape": any(check.depth is not None or not check.skips for check in riddle.checks),
        "steps": Unit.STEPS in riddle.units,
        "cells": riddle.is_cell,
    }
    return [part for part, used in uses.items() if used]


def _task(riddle: Riddle) -> str:
    if "units" not in _parts_of_primer(riddle):
        return riddle.task
    allowed = " and ".join(words for unit, words in _UNITS.items() if unit in riddle.units)
    return f"{riddle.task}\n\nThe neurons that you may use: {allowed} only."


def _builder(riddle: Riddle) -> str:
    blueprint = riddle.blueprint()
    shape = f"(batch, {'inputs' if callable(riddle.inputs) else blueprint.inputs})"
    result = f"(batch, {'outputs' if callable(riddle.outputs) else blueprint.outputs})"
    about = f"a network that maps a float tensor {shape} to {result}"
    about += " or (batch,)" * (result == "(batch, 1)")
    if blueprint.cell:
        about = "a cell: it has `initial_state`, and `forward(x, state)` gives (output, state)"
    return f'def {_signature(riddle)} -> nn.Module:\n    """Return {about}."""\n    {STUB_LINE}'


def _markdown(text: str) -> str:
    """Plain text, with the signs that Markdown would act on escaped."""
    return text.replace("*", r"\*").replace("|", r"\|")
