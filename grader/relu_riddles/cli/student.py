"""From the stubs to handing in."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from relu_riddles.cli.common import (
    EXISTING,
    FOLDER,
    OUTPUT,
    Exit,
    chosen_pack,
    html_option,
    json_option,
    pack_option,
    save,
    say,
    say_json,
    start_loading_torch,
    stop,
)
from relu_riddles.course import ASSIGNMENT
from relu_riddles.errors import InputError

if TYPE_CHECKING:
    from relu_riddles.course.parcel import Parcel
    from relu_riddles.grading.rules import Rules
    from relu_riddles.report import Report


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--notebook", is_flag=True, help="Also write riddles.ipynb, to work in Jupyter.")
@pack_option
def init(folder: Path, notebook: bool) -> None:
    """Write the stubs and statements. Nothing is overwritten."""
    from relu_riddles.handout.files import STATEMENT, Handout
    from relu_riddles.settings import read_settings

    files = Handout(chosen_pack().riddles, read_settings(folder)).files(True, notebook)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        try:
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(text)
            say(f"wrote {folder / name}")
        except FileExistsError:
            say(f"kept  {folder / name}, which exists")
    first = "open riddles.ipynb in Jupyter" if notebook else f"read {STATEMENT}, fill in a stub"
    say("", f"Next, in that folder: {first}, and run `riddles check`.")


@click.command()
@click.argument("path", type=EXISTING, default=".")
@click.option("--riddle", "riddles", metavar="ID", multiple=True, help="Check only this riddle.")
@json_option
@html_option
@click.option("--watch", is_flag=True, help="Check again on every save, until Ctrl-C.")
@pack_option
def check(
    path: Path, riddles: tuple[str, ...], as_json: bool, html: Path | None, watch: bool
) -> None:
    """Check your answers: a folder, a .py file, a notebook or a zip."""
    start_loading_torch()
    from relu_riddles.grading import own_work, scoring
    from relu_riddles.views import terminal

    pack = chosen_pack()
    rules = own_work.self_check_rules(path, pack, tuple(pack.riddle(r).id for r in riddles))

    def show(report: "Report", quiet: set[str]) -> None:
        if as_json:
            say_json(report.published())
        else:
            terminal.print_report(report, pack.riddles, quiet)
        if html:
            from relu_riddles.views.pages import report_page

            save(html, report_page(report, pack.riddles))

    if watch:
        from relu_riddles.grading.watch import watch as changes

        for report, changed in changes(path, rules):
            if not as_json:
                click.clear()
            show(report, report.by_riddle().keys() - changed)
            say("Watching for saves. Ctrl-C stops.", err=True)
        return
    (report,) = scoring.grade(rules, [own_work.own_entry(path, rules)])
    show(report, set())
    if report.faulty or report.unreadable:
        sys.exit(Exit.FAULT if report.faulty else Exit.BAD_INPUT)
    sys.exit(Exit.DONE if all(c.status == "passed" for c in report.checks) else Exit.NOT_PASSED)


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.option("--level", type=click.IntRange(1), default=1, metavar="N", help="1 is the mildest.")
@pack_option
def hint(riddle_id: str, level: int) -> None:
    """Give hints for a riddle, mildest first."""
    riddle = chosen_pack().riddle(riddle_id)
    if level > len(riddle.hints):
        raise InputError(f"{riddle.id} has {len(riddle.hints)} levels of hints.")
    for number, text in enumerate(riddle.hints[:level], 1):
        say(textwrap.fill(f"Hint {number} of {len(riddle.hints)}: {text}", 80), "")
    if level < len(riddle.hints):
        say(f"Still stuck? riddles hint {riddle.id} --level {level + 1}")


@click.command()
@click.argument("path", type=EXISTING, default=".")
@click.option("--student", metavar="ID", help="Your id in the course. The default is your login.")
@click.option("--zip", "zip_file", type=OUTPUT, metavar="FILE", help="Write a zip to upload.")
@pack_option
def submit(path: Path, student: str | None, zip_file: Path | None) -> None:
    """Check your work and hand it in, finished or not."""
    start_loading_torch()
    from relu_riddles.course.parcel import NotHandedIn, pack_up
    from relu_riddles.grading.own_work import self_check_rules
    from relu_riddles.settings import SETTINGS_FILE
    from relu_riddles.views import terminal

    fetched = (path / ASSIGNMENT / SETTINGS_FILE).exists() and not (path / SETTINGS_FILE).exists()
    if fetched and not zip_file:
        raise InputError(f"The assignment is in {path / ASSIGNMENT}. Run `riddles submit` there.")
    path = path.resolve()
    rules = self_check_rules(path, chosen_pack())
    parcel = pack_up(path, rules)
    terminal.print_report(parcel.report, rules.pack.riddles)
    trouble = parcel.missing or parcel.report.attention
    for line in trouble:
        click.secho(f"\nWARNING: {line}", fg="red", bold=True, err=True)
    try:
        if trouble and sys.stdin.isatty() and not click.confirm("Hand it in like this?", err=True):
            raise NotHandedIn("Mend that, and run `riddles submit` again.")
        time, closing = _deliver(parcel, path, rules, student, zip_file)
    except NotHandedIn as error:
        stop(Exit.NOT_PASSED, f"\nNOT handed in. {error}")
    terminal.print_receipt(parcel.hashes, parcel.report, time)
    say("", closing, *(f"WARNING: {line}" for line in trouble))


def _deliver(
    parcel: "Parcel", path: Path, rules: "Rules", student: str | None, zip_file: Path | None
) -> tuple[str, str]:
    """The time on the receipt, and what the student must know."""
    import getpass

    from relu_riddles.course.parcel import write_zip

    folder, lead = path if path.is_dir() else path.parent, ""
    if zip_file is None and sys.platform != "win32":
        from relu_riddles.course.exchange import find_exchange, hand_in

        if app := find_exchange(folder, rules.settings):
            course, time = hand_in(app, parcel, student)
            who = f" as {student}" if student else ""
            return time, f"Handed in to {course}{who}. The exchange has these files."
    student = student or getpass.getuser()
    if zip_file is None:
        zip_file, lead = folder / "riddles-submission.zip", "There is no nbgrader exchange here. "
    time = write_zip(parcel, student, zip_file)
    return time, (
        f"{lead}Wrote {zip_file} for the student id {student}.\n"
        "It is NOT handed in yet: you must still upload that file to your course."
    )
