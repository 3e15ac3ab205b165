"""A report as a table in the terminal."""

import textwrap
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from relu_riddles.common.text import counted, printable
from relu_riddles.model.report import GradedAttempt, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.prompt import Prompt
from relu_riddles.views.rows import (
    CheckRow,
    extract,
    is_untouched,
    next_action,
    rows,
    score_of,
    takeaway,
)

_REDRAW_SECONDS = 0.2
_STYLES = {
    "passed": "green",
    "failed": "red",
    "blocked": "yellow",
    "no score": "yellow",
    "not attempted": "dim",
    "error": "bold magenta",
}


def console(stderr: bool = False) -> Console:
    """A console that takes all text literally."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float, float], None]]:
    """A bar on standard error. It is moved by a call with the work done and the work in all."""
    columns = (TextColumn(label), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    # No thread draws it, as workers may be forked meanwhile.
    bar = Progress(
        *columns,
        console=console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, drawn = bar.add_task(label), 0.0

    def advance(done: float, total: float) -> None:
        nonlocal drawn
        if total:
            bar.start()
            bar.update(task, completed=done, total=total)
            if time.monotonic() > drawn + _REDRAW_SECONDS:
                drawn = time.monotonic()
                bar.refresh()

    try:
        yield advance
    finally:
        if drawn:
            bar.stop()


def print_table(title: str, headers: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        result.add_column(header, overflow="fold")
    for line in lines:
        result.add_row(*(Text(printable(str(cell))) for cell in line))
    if result.row_count:
        console().print(Text(f"\n{title}", "bold"), result)


def print_report(
    report: Report,
    riddles: Sequence[Riddle],
    prompt: Prompt,
    unfolded: bool = False,
    quiet: Collection[str] = (),
) -> None:
    """Print a report. Unless it is `unfolded`, each riddle shows the message of one failure.

    Riddles in `quiet` get their score line only.
    """
    out = console()
    for riddle in riddles:
        if not (checks := report.by_riddle().get(riddle.id)):
            continue
        attempt = report.attempts.get(riddle.id, GradedAttempt())
        title = Text(f"{riddle.id}  {score_of(checks)}", "bold")
        if is_untouched(checks) and not unfolded:
            out.print(Text.assemble(title, ("  not attempted", "dim")))
            continue
        out.print(Text.assemble(title, f"  ({attempt.file})" if attempt.file else ""))
        if riddle.id not in quiet:
            _print_rows(out, rows(riddle, checks, prompt), unfolded)
            if lesson := takeaway(riddle, checks):
                _print_indented(out, Text(f"Solved. {lesson}", "green"), 2)
            if attempt.printed:
                printed = attempt.printed.rstrip() if unfolded else extract(attempt.printed)
                text = f"  Your code printed:\n{textwrap.indent(printed, '    ')}"
                out.print(Text(text, "dim"), soft_wrap=True)
        out.print()
    for note in report.notes:
        out.print(Text.assemble(("Note: ", "yellow"), note))
    how = "confined" if report.confined else "not confined"
    total = f"{report.submission}: {score_of(report.checks)}"
    out.print(Text.assemble((total, "bold"), (f"  (the code ran {how})", "dim")))


def print_next_action(report: Report, riddles: Sequence[Riddle], prompt: Prompt) -> None:
    step = printable(next_action(report, riddles, prompt))
    console().print(Text.assemble(("\nNext: ", "bold cyan"), step), soft_wrap=True)


def print_receipt(hashes: Mapping[str, str], report: Report, when: str) -> None:
    out = console()
    out.print(Text("\nReceipt", "bold"))
    out.print(f"  time        {when}")
    out.print(f"  self-check  {score_of(report.checks)}")
    out.print("  files, with their SHA-256:")
    for name, digest in hashes.items():
        out.print(f"  {digest}  {name}", soft_wrap=True)


def _print_rows(out: Console, lines: list[CheckRow], unfolded: bool) -> None:
    """Print each row with its messages under it, where they have the whole width."""
    width, hidden = max(14, *(len(row.name) for row in lines)), 0
    for row in lines:
        facts = ", ".join(filter(None, [row.evidence, row.neurons]))
        out.print(
            Text.assemble(
                f"  {row.name:<{width}}  ",
                (f"{row.status:<13}", _STYLES[row.status]),
                f"  {row.points:>7}  {facts}".rstrip(),
            )
        )
        if row.folded and not unfolded:
            hidden += row.status == "failed"
            continue
        if row.cause:
            _print_indented(out, Text(row.cause), 6)
        if row.advice:
            _print_indented(out, Text(row.advice, "cyan"), 6)
        if row.replay:
            out.print(f"      Follow this input: {printable(row.replay)}", soft_wrap=True)
    if hidden:
        out.print(Text(f"  `riddles check --all` shows {counted(hidden, 'more message')}.", "dim"))


def _print_indented(out: Console, text: Text, indent: int) -> None:
    for line in text.wrap(out, max(20, min(out.width, 110) - indent)):
        line.rstrip()
        out.print(Text(" " * indent) + line)
