"""The commands that work on an nbgrader course."""

import shlex
import sys
from datetime import UTC
from itertools import count
from pathlib import Path

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import Commands, Exit, save, say, start_loading_torch
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted
from relu_riddles.course import ASSIGNMENT

course_argument = click.argument("root", metavar="COURSE", type=options.FOLDER)


@click.group(cls=Commands)
@options.pack
def course() -> None:
    """Run the riddles as an assignment in nbgrader."""


@course.command()
@course_argument
@click.option(
    "--exchange", type=options.FOLDER, metavar="DIR", help="The folder that students hand in to."
)
@click.option("--due", metavar="TIME", help='Such as "2027-01-31 23:59", in local time by default.')
@options.pack
def init(root: Path, exchange: Path | None, due: str | None) -> None:
    """Add the assignment to a new or existing course, or update it."""
    from relu_riddles.cli.due import parse_due

    instant = None if due is None else parse_due(due)
    start_loading_torch()
    from relu_riddles.course.assignment import add_assignment, confuses_collect

    added = add_assignment(root, options.pack_folder(), exchange, instant)
    for warning in added.warnings:
        say(warning, err=True)
    checks, points = counted(len(added.points), "check"), counted(sum(added.points), "point")
    say(f"The course {added.course_id} has the assignment {ASSIGNMENT}: {checks}, {points}.")
    if added.exchange:
        say(f"Exchange: {added.exchange}")
    if confuses_collect(added.exchange):
        say("Warning: `nbgrader collect` finds nothing in an exchange with a [ in its path.")
    if added.due:
        in_utc = f"{added.due.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
        say(f"Due: {added.due:%Y-%m-%d %H:%M:%S %Z (%z)}, which is {in_utc}")
    release = f"nbgrader release_assignment {ASSIGNMENT}" + " --force" * added.released
    say("", f"Next: cd {shlex.quote(str(root))} && {release}")


@course.command()
@course_argument
@options.jobs
@click.option("--force", is_flag=True, help="Grade unchanged work again too.")
@click.option("--dry-run", is_flag=True, help="List whose score would move, and write nothing.")
@click.option("--pictures", is_flag=True, help="Put a picture of each failed riddle in feedback.")
@options.unconfined
@options.pack
def grade(root: Path, jobs: int | None, **flags: bool) -> None:
    """Grade submitted/ into the gradebook."""
    from relu_riddles.course.store import Store
    from relu_riddles.grading.pool import WorkerPool, available_cores

    with WorkerPool(jobs or available_cores()) as workers:
        # Where there will surely be work, torch loads while nbgrader does.
        if (store := Store(root)).exists and (flags["force"] or not store.graded.folder.exists()):
            workers.start()
        from relu_riddles.course.autograde import Options, grade_course
        from relu_riddles.course.layout import open_course
        from relu_riddles.views.terminal import progress

        with open_course(root, options.pack_folder()) as opened, progress("Grading") as advance:
            summary = grade_course(opened, workers, Options(students="*", **flags), advance)
    say(*summary.lines())
    if not (summary.graded or summary.unchanged or summary.attention):
        say(f"Nothing is in submitted/ yet: run `nbgrader collect {ASSIGNMENT}`, or import zips.")
    sys.exit(Exit.FAULT if summary.faulty else Exit.DONE)


@course.command("import")
@course_argument
@click.argument("zips", metavar="ZIP...", type=options.EXISTING, nargs=-1, required=True)
@options.pack
def import_(root: Path, zips: tuple[Path, ...]) -> None:
    """Take in submit zips, and Canvas or Moodle downloads."""
    from relu_riddles.course.importing import import_zips
    from relu_riddles.course.layout import open_course
    from relu_riddles.views.terminal import print_table

    paths = [path.absolute() for path in zips]
    with open_course(root, options.pack_folder()) as opened:
        intake = import_zips(opened, paths)
    say(f"Imported {counted(len(intake.placed), 'attempt')}; {intake.unchanged:,} unchanged.")
    print_table("Placed in submitted/", ["student", "name", "attempt"], intake.placed)
    if intake.outdated:
        lead = f"A later attempt stays. To go back, move submitted/<id>/{ASSIGNMENT} away first:"
        say("", lead, *(f"  {line}" for line in intake.outdated))
    if intake.unplaced:
        say("", "Could not place:", *(f"  {line}" for line in intake.unplaced))
    sys.exit(Exit.DONE if intake.placed or intake.unchanged else Exit.BAD_INPUT)


@course.command()
@course_argument
@options.html
@click.option(
    "--csv", type=options.OUTPUT, metavar="FILE", help="Also write a row for each student."
)
@options.pack
def report(root: Path, html: Path | None, csv: Path | None) -> None:
    """Show the class, check by check."""
    from relu_riddles.course.layout import open_course
    from relu_riddles.course.results import read_classroom
    from relu_riddles.views import tables, terminal

    with open_course(root, options.pack_folder()) as opened:
        classroom = read_classroom(opened)
    say(classroom.headline)
    for table in tables.class_tables(classroom):
        terminal.print_table(*table)
    if html:
        from relu_riddles.views.pages import class_page

        save(html, class_page(classroom))
    if csv:
        save(csv, tables.class_csv(classroom))


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, required=False)
@options.pack
def demo(folder: Path | None) -> None:
    """Take a sample class through a real course."""
    from relu_riddles.grading.pool import WorkerPool

    names = (Path("riddles-demo" + f"-{number}" * (number > 1)) for number in count(1))
    folder = folder or next(name for name in names if not name.exists())
    if any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name a new folder for the demo.")
    with WorkerPool(1) as workers:
        workers.start()
        start_loading_torch()
        from relu_riddles.course.demo import run_demo
        from relu_riddles.course.layout import open_course
        from relu_riddles.course.results import read_classroom
        from relu_riddles.views import pages, tables, terminal

        root = run_demo(folder, options.pack_folder(), workers, say)
    with open_course(root) as opened:
        classroom = read_classroom(opened)
    (root / "class.html").write_text(pages.class_page(classroom), "utf-8")
    terminal.print_table(*tables.score_table(classroom))
    say(
        "",
        "The students are samples, and their answers are the pack's own. The results:",
        f"  grades        {folder / 'course' / 'grades.csv'}",
        f"  class report  {folder / 'course' / 'class.html'}",
        f"  feedback      {folder / 'course' / 'feedback' / '<student>' / ASSIGNMENT}",
        f"  their work    {folder / 'students'}",
    )
