"""The stubs, the statement and the notebook."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from relu_riddles.common.text import counted
from relu_riddles.fixed.traces import graph_of
from relu_riddles.model.blueprint import USUAL_UNITS, Unit
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.question import HEADING, PLACEHOLDER, Question, answer_file
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.model.stub import signature_of, stub_of
from relu_riddles.model.variants import Variants, file_name
from relu_riddles.packs import cells
from relu_riddles.packs.source import architecture_source

STATEMENT = "RIDDLES.md"
_IMPORTS = "import torch\nfrom torch import nn"
_IMPORT_GIVEN = "from relu_riddles import given"

_FIRST_CELL = f"""\
{cells.INSTALLER}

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
    riddles play {first:<22} a page on which to try out weights
    riddles explain {first:<19} what your network computes; --at follows one input
    riddles submit                      hand in, finished or not{given}{training}"""
_TRAIN_IN_FILES = """

Once you have solved a riddle, `riddles train {}` shows how gradient descent does on it."""

_IN_NOTEBOOK = """\
Run the first code cell, fill in each builder, and run the `check` cell under it.

- `play("{first}")` lets you try out weights on a page.
- `explain(build_{first})` shows what your network computes. With `at=...` it follows one input.
- `hint("{first}")` gives a hint, and `hint("{first}", 2)` a stronger one.{training}
- To hand in, **save the notebook**, and run `riddles submit` in a terminal in this folder. With no
  terminal, as on Colab, run your answers' cells and then `submit("your student id")`."""
_TRAIN_IN_NOTEBOOK = """
- `train("{}")` lets gradient descent try a riddle. Solve it first."""

_GIVEN_IN_FILES = "\n    riddles given {:<21} the network that you are given; add --student ID"
_ON_RANGES = """ Where
a rule says "any", both the self-check and the final grading try every value of a short range. Of a
long range, the self-check tries many values, and the final grading draws a few in secret."""

_FREE_FORM_PARTS = ("basics", "units", "relu", "outputs", "shape", "steps", "cells")
_PARTS = ("start", *_FREE_FORM_PARTS, "fixed", "attention", "given")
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
    """The students' files. `further` has the points and description of hidden-only checks.

    The `variants` are the networks of the riddles that give some out.
    """

    riddles: Sequence[Riddle]
    settings: Settings
    further: Mapping[CheckId, tuple[float, str]] = field(default_factory=dict)
    variants: Mapping[str, Variants] = field(default_factory=dict)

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
            files |= {file_name(name): variants.text for name, variants in self.variants.items()}
            for name, question in (item for r in self.riddles for item in r.question_ids.items()):
                files[answer_file(name)] = f"{self._asking(name, question)}\n\n{PLACEHOLDER}\n"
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
            if name.riddle == riddle.id:
                yield name, points, f"{description} (Not part of the self-check.)"

    def _asking(self, name: CheckId, question: Question) -> str:
        points = counted(self.settings.points_of(name, question.points), "point")
        return f"{HEADING.format(name)} ({points})\n\n{textwrap.dedent(question.prompt).strip()}"

    def _primer(self, workflow: str, on_training: str) -> str:
        limits, folder = self.settings.limits, Path(__file__).with_name("primer")
        needed = {part for riddle in self.riddles for part in _parts_of_primer(riddle)}
        texts = ((folder / f"{part}.md").read_text("utf-8") for part in _PARTS if part in needed)
        first = next((riddle for riddle in self.riddles if not riddle.given), self.riddles[0])
        given = next((riddle.id for riddle in self.riddles if riddle.given), None)
        ranges = any(check.ranges for riddle in self.riddles for check in riddle.checks)
        return Template("".join(texts)).substitute(
            scope=_scope(self.riddles),
            ranges=_ON_RANGES * ranges,
            call=counted(limits.call_seconds, "second"),
            workflow=workflow.format(
                files=", ".join(f"`{riddle.filename}`" for riddle in self.riddles),
                first=first.id,
                given=_GIVEN_IN_FILES.format(given) if given else "",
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
        for name, question in riddle.question_ids.items():
            how = f"A person marks your answer in words, in `{answer_file(name)}` or the notebook."
            checks.append((name, self.settings.points_of(name, question.points), how))
        total = counted(sum(points for _, points, _ in checks), "point")
        rows = (f"| `{name}` | {points:g} | {_markdown(rule)} |" for name, points, rule in checks)
        paragraphs = _task(riddle).split("\n\n")
        return "\n".join(
            [
                f"## {riddle.id}: {riddle.title} ({total})\n",
                f"Write `{signature_of(riddle)}`.\n",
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
        imports = f"{_IMPORTS}\n\n{_IMPORT_GIVEN}" if riddle.given else _IMPORTS
        return f'"""{escaped}\n"""\n\n{imports}\n\n\n{_code(riddle)}\n'

    def _cells(self, either: str, grade_cells: bool) -> Iterator[cells.NotebookCell]:
        yield cells.markdown("primer", self._primer(_IN_NOTEBOOK + either, _TRAIN_IN_NOTEBOOK))
        yield cells.code("imports", _FIRST_CELL)
        for riddle in self.riddles:
            yield cells.markdown(riddle.id + cells.STATEMENT_SUFFIX, self._statement(riddle))
            if variants := self.variants.get(riddle.id):
                yield cells.writing(variants, _IMPORT_GIVEN)
            yield cells.answer(riddle.id, _code(riddle))
            yield cells.code(f"{riddle.id}-check", f"{riddle.id}_result = check({riddle.builder})")
            for name, points, _ in self._checks(riddle) if grade_cells else ():
                yield cells.graded(name, _TEST_CELL.format(f'"{name}"'), points)
            for name, question in riddle.question_ids.items():
                yield cells.markdown(f"{name.cell_name}-question", self._asking(name, question))
                yield cells.written(name, self.settings.points_of(name, question.points))
        if not grade_cells:  # without any, nbgrader's Validate would always report success
            total = sum(points for riddle in self.riddles for _, points, _ in self._checks(riddle))
            yield cells.markdown("last", _LAST)
            yield cells.graded("all", _TEST_CELL.format(""), total)


def _training(riddles: Sequence[Riddle], sentence: str) -> str:
    return next((sentence.format(riddle.id) for riddle in riddles if riddle.training), "")


def _scope(riddles: Sequence[Riddle]) -> str:
    """Say which riddles the rules on neurons are for, unless that is all of them."""
    names = [f"`{riddle.id}`" for riddle in riddles if "basics" in _parts_of_primer(riddle)]
    sentence = (
        f"The rules on neurons hold only where you write the network yourself: {', '.join(names)}."
    )
    return f"{textwrap.fill(sentence, 100)}\n\n" * (len(names) < len(riddles))


def _parts_of_primer(riddle: Riddle) -> list[str]:
    if riddle.takes_a_point:
        return ["start", "given"]
    if riddle.is_fixed:
        attends = any(node.operation == "softmax" for node in graph_of(riddle).nodes)
        return ["start", "fixed", *["attention"] * attends]
    uses = {
        "start": True,
        "basics": True,
        "units": set(riddle.units) != set(USUAL_UNITS),
        "relu": Unit.RELU in riddle.units,
        "outputs": len(riddle.output_names()) > 1,
        "shape": any(check.depth is not None or not check.skips for check in riddle.checks),
        "steps": Unit.STEPS in riddle.units,
        "cells": riddle.is_cell,
        "given": riddle.given is not None,
    }
    return [part for part, used in uses.items() if used]


def _task(riddle: Riddle) -> str:
    if "units" not in _parts_of_primer(riddle):
        return riddle.task
    allowed = " and ".join(words for unit, words in _UNITS.items() if unit in riddle.units)
    return f"{riddle.task}\n\nThe neurons that you may use: {allowed} only."


def _code(riddle: Riddle) -> str:
    """What a student starts from."""
    if not riddle.is_fixed:
        return stub_of(riddle)
    parts = [architecture_source(riddle), stub_of(riddle, graph_of(riddle).tensors)]
    return "\n\n\n".join(filter(None, parts))


def _markdown(text: str) -> str:
    """Plain text, with the signs that Markdown would act on escaped."""
    return text.replace("*", r"\*").replace("|", r"\|")
