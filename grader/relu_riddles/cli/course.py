"""The commands that work on an nbgrader course."""

import shlex
import sys
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import Commands, Exit, say, start_loading_torch
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted, number
from relu_riddles.lms import systems

course_argument = click.argument("root", metavar="COURSE", type=options.FOLDER)


@click.group(cls=Commands)
@options.pack
def course() -> None:
    """Run the riddles as assignments in an nbgrader course."""


@course.command()
@course_argument
@click.option(
    "--exchange", type=options.FOLDER, metavar="DIR", help="The folder that students hand in to."
)
@click.option(
    "--due",
    metavar="TIME",
    help='The due date, such as "2027-01-31 23:59". It is local time unless you add a zone.',
)
@options.assignment
@options.riddles
@options.pack
def init(
    root: Path,
    assignment: str | None,
    exchange: Path | None,
    due: str | None,
    riddles: tuple[str, ...],
) -> None:
    """Add an assignment to a new or existing course, or update it."""
    from relu_riddles.cli.due import parse_due

    instant = None if due is None else parse_due(due)
    start_loading_torch()
    from relu_riddles.course.assignment import add_assignment
    from relu_riddles.course.layout import settings_name

    added = add_assignment(root, assignment, options.pack_folder(), exchange, instant, riddles)
    for warning in added.warnings:
        say(warning, err=True)
    checks, points = counted(len(added.points), "check"), counted(sum(added.points), "point")
    say(f"The course {added.course_id} has the assignment {added.name}: {checks}, {points}.")
    say(*added.remarks, f"Settings: {root / settings_name(added.name)}")
    if added.exchange:
        say(f"Exchange: {added.exchange}")
    if added.due:
        say(f"Due: {_in_both_zones(added.due)}")
    place, name = shlex.quote(str(root)), shlex.quote(added.name)
    say(
        "",
        f"Next, with an LMS:      riddles release dist --course {place} --assignment {name}",
        f"Or, with the exchange:  cd {place} && nbgrader release_assignment {name}"
        + " --force" * added.released,
    )


def _in_both_zones(time: datetime) -> str:
    return (
        f"{time:%Y-%m-%d %H:%M:%S %Z (%z)}, which is {time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    )


@course.command()
@course_argument
@click.argument("file", type=options.EXISTING)
@options.assignment
@options.pack
def roster(root: Path, file: Path, assignment: str | None) -> None:
    """Add your students to the course, from a table.

    FILE is Canvas's gradebook export, Moodle's grading worksheet, or a CSV file with the column
    `id`, and if you like `name` and `group`.
    """
    from relu_riddles.lms.rosters import read_roster

    rows = read_roster(file)
    from relu_riddles.course.enrolling import enrol
    from relu_riddles.course.layout import open_course
    from relu_riddles.course.store import assignments

    # Enrolment is for the whole course, so it can do without a default assignment.
    known = assignments(root)
    opened_at = assignment or (known[0] if known else None)
    with open_course(root, opened_at, options.pack_folder()) as opened:
        done = enrol(opened, rows, bool(assignment))
    say(f"Enrolled {counted(len(rows), 'student')}: {done.new:,} new, {done.known:,} known.")
    for remark in done.remarks:
        say(remark)


@course.command()
@course_argument
@click.argument("student")
@click.option("--until", metavar="TIME", required=True, help="The student's own due date.")
@options.assignment
@options.pack
def extend(root: Path, student: str, until: str, assignment: str | None) -> None:
    """Give a student a later due date, even after they have handed in."""
    from relu_riddles.cli.due import parse_due

    instant = parse_due(until, "--until")
    from relu_riddles.course import enrolling
    from relu_riddles.course.layout import open_course

    with open_course(root, assignment, options.pack_folder()) as opened:
        remarks = enrolling.extend(opened, student, instant)
    say(f"{student} has until {_in_both_zones(instant)}, for {opened.assignment}.", *remarks)


@course.command()
@course_argument
@options.jobs
@click.option("--force", is_flag=True, help="Grade all work again, even if it has not changed.")
@click.option("--dry-run", is_flag=True, help="Show which scores would change, and save nothing.")
@click.option("--pictures", is_flag=True, help="Put a picture of each failed riddle in feedback.")
@options.unconfined
@options.assignment
@options.pack
def grade(root: Path, assignment: str | None, jobs: int | None, **flags: bool) -> None:
    """Grade the submitted work, and save the scores in the gradebook."""
    from relu_riddles.course.store import Store, default_assignment
    from relu_riddles.grading.pool import WorkerPool, available_cores

    with WorkerPool(jobs or available_cores()) as workers:
        # Where there will surely be work, torch loads while nbgrader does.
        store = Store(root, assignment or default_assignment(root))
        if store.exists and (flags["force"] or not any(root.glob("autograded/*"))):
            workers.start(len(list(root.glob("submitted/*"))))
        from relu_riddles.course.grading_run import Options, grade_course, waiting_elsewhere
        from relu_riddles.course.layout import open_course
        from relu_riddles.views.terminal import progress

        with (
            open_course(root, assignment, options.pack_folder()) as opened,
            progress("Grading") as advance,
        ):
            summary = grade_course(opened, workers, Options(students="*", **flags), advance)
            if not (assignment or flags["dry_run"]):
                summary.remarks += waiting_elsewhere(opened)
    say(*summary.lines())
    if not (summary.graded or summary.unchanged or summary.attention):
        collect = shlex.join(["nbgrader", "collect", opened.assignment])
        say(f"Nothing is in submitted/ yet: run `{collect}`, or import zips.")
    sys.exit(Exit.FAULT if summary.faulty else Exit.DONE)


@course.command("import")
@course_argument
@click.argument("zips", metavar="ZIP...", type=options.EXISTING, nargs=-1, required=True)
@options.assignment
@options.pack
def import_(root: Path, zips: tuple[Path, ...], assignment: str | None) -> None:
    """Import students' zips, or a download from Canvas or Moodle."""
    from relu_riddles.course.importing import import_zips
    from relu_riddles.course.layout import open_course
    from relu_riddles.views.terminal import print_table

    paths = [path.absolute() for path in zips]
    with open_course(root, assignment, options.pack_folder()) as opened:
        intake = import_zips(opened, paths)
    say(f"Imported {counted(len(intake.added), 'attempt')}; {intake.unchanged:,} unchanged.")
    if intake.groups:
        say(f"{opened.assignment} has {counted(intake.groups, 'group')}.")
    print_table("New hand-ins", ["student", "name", "what follows"], intake.added)
    if intake.unplaced:
        say("", "Could not place:", *(f"  {line}" for line in intake.unplaced))
    sys.exit(Exit.DONE if intake.added or intake.unchanged else Exit.BAD_INPUT)


@course.command()
@course_argument
@click.argument("student")
@click.argument("chosen", metavar="[NUMBER]", type=int, required=False)
@options.unconfined
@options.assignment
@options.pack
def choose(
    root: Path, student: str, chosen: int | None, unconfined: bool, assignment: str | None
) -> None:
    """List a student's hand-ins with their scores, or say which one counts."""
    from relu_riddles.course import choosing
    from relu_riddles.course.layout import open_course
    from relu_riddles.grading.pool import WorkerPool
    from relu_riddles.views.terminal import print_table

    with WorkerPool(1) as workers, open_course(root, assignment, options.pack_folder()) as opened:
        found = choosing.choose(opened, student, chosen, workers, unconfined)
        command = opened.command("choose", student, "NUMBER")
    print_table(f"Hand-ins of {student}", ["number", "score", "", "from", "folder"], found.lines)
    score = "no score" if found.final is None else f"the score {number(found.final)}"
    say("", f"{student} has {score}. The folders are in {found.folder}")
    if chosen is None:
        say(f"To make one count, run `{command}` in the course.")


@course.command()
@course_argument
@options.html
@click.option(
    "--csv", type=options.OUTPUT, metavar="FILE", help="Also write a table of all scores."
)
@options.assignment
@options.pack
def report(root: Path, html: Path | None, csv: Path | None, assignment: str | None) -> None:
    """Show who needs your attention, and the results of each check."""
    from relu_riddles.course.feedback import write_class_page
    from relu_riddles.course.layout import open_course
    from relu_riddles.course.results import classroom_of
    from relu_riddles.course.settling import settle
    from relu_riddles.views import terminal
    from relu_riddles.views.classroom import class_csv, class_tables

    page = html and html.absolute()
    with open_course(root, assignment, options.pack_folder()) as opened:
        classroom = classroom_of(settle(opened))
        say(classroom.headline)
        for table in class_tables(classroom):
            terminal.print_table(*table)
        if page:
            folder = write_class_page(opened, classroom, page)
            say(f"Wrote {html}, and each student's feedback in {folder.name}/", err=True)
    if csv:
        opened.save(csv, class_csv(classroom))
        say(f"Wrote {csv}", err=True)


@course.command()
@course_argument
@click.option("--to", "system", type=click.Choice(systems.NAMES, False), required=True)
@click.option(
    "--sheet",
    type=options.EXISTING,
    metavar="FILE",
    required=True,
    help="Canvas's gradebook export, or Moodle's grading worksheet.",
)
@click.option("--out", type=options.FOLDER, metavar="DIR", required=True, help="The output folder.")
@click.option(
    "--column",
    metavar="TITLE",
    help="The column to fill in Canvas's sheet. The default is the assignment's name.",
)
@options.assignment
@options.pack
def export(
    root: Path, system: str, sheet: Path, out: Path, column: str | None, assignment: str | None
) -> None:
    """Write grades.csv and feedback.zip, to upload to your LMS."""
    if (out / "grades.csv").resolve() == (source := sheet.resolve()):
        raise InputError(f"That would overwrite {sheet}. Name another folder with --out.")
    from relu_riddles.course import exporting
    from relu_riddles.course.layout import open_course
    from relu_riddles.lms.rosters import read_grade_sheet
    from relu_riddles.views.terminal import print_table

    with open_course(root, assignment, options.pack_folder()) as opened:
        lms = systems.systems()[system]
        grade_sheet = read_grade_sheet(lms, source, opened.assignment, column)
        done = exporting.export(opened, lms, grade_sheet)
    for name, content in (("feedback.zip", done.feedback), ("grades.csv", done.grades)):
        opened.save(out / name, content)
        say(f"Wrote {out / name}", err=True)
    grades, files = counted(done.graded, "grade"), counted(done.feedback_files, "feedback file")
    say(f"Exported {grades} and {files}; {done.scale}.")
    print_table(
        "Not exported: these grades stay as they are in the LMS",
        ["student", "name", "why"],
        done.left_out,
    )
    print_table("Exported, but look at these", ["student", "name", "why"], done.warnings)
    say("", grade_sheet.how_to_upload if done.graded else "There is no grade to upload.")


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, required=False)
@options.pack
def demo(folder: Path | None) -> None:
    """Run a whole course with sample students, to see how it works."""
    from relu_riddles.grading.pool import WorkerPool

    names = (Path("riddles-demo" + f"-{number}" * (number > 1)) for number in count(1))
    folder = folder or next(name for name in names if not name.exists())
    if any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name a new folder for the demo.")
    with WorkerPool(1) as workers:
        workers.start(1)
        start_loading_torch()
        from relu_riddles.course.demo import run_demo
        from relu_riddles.course.feedback import write_class_page
        from relu_riddles.course.layout import open_course
        from relu_riddles.course.results import classroom_of
        from relu_riddles.course.settling import settle
        from relu_riddles.views import terminal
        from relu_riddles.views.classroom import score_table

        root = run_demo(folder, options.pack_folder(), workers, say)
    with open_course(root) as opened:
        classroom = classroom_of(settle(opened))
        write_class_page(opened, classroom, root / "class.html")
    terminal.print_table(*score_table(classroom))
    say(
        "",
        "The students are samples, and their answers are the pack's own. The results:",
        f"  grades        {folder / 'course' / 'grades.csv'}",
        f"  class report  {folder / 'course' / 'class.html'}",
        f"  feedback      {folder / 'course' / 'feedback' / '<student>' / opened.assignment}",
        f"  their work    {folder / 'students'}",
    )
