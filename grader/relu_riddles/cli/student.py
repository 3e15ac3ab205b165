"""From the stubs to handing in."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import (
    Exit,
    keep_traceback,
    save,
    say,
    say_aside,
    say_json,
    start_loading_torch,
    stop,
)
from relu_riddles.common.errors import InputError
from relu_riddles.model.check_id import CheckId
from relu_riddles.student.hints import hints

if TYPE_CHECKING:
    from relu_riddles.model.report import Report


@click.command("list")
@options.pack
def list_() -> None:
    """List all riddles, in a good order for learning."""
    from relu_riddles.views.catalogue import print_catalogue

    print_catalogue(options.chosen_pack())


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default=".")
@click.option("--notebook", is_flag=True, help="Also write riddles.ipynb, to work in Jupyter.")
@options.riddles
@options.pack
def init(folder: Path, notebook: bool, riddles: tuple[str, ...]) -> None:
    """Write the riddles into a folder. Your own work is kept."""
    from relu_riddles.packs.handout import STATEMENT
    from relu_riddles.student.starting import write_handout

    say(*write_handout(folder, options.chosen_pack(), riddles, notebook))
    first = "open riddles.ipynb in Jupyter" if notebook else f"read {STATEMENT}, fill in a stub"
    say("", f"Next, in that folder: {first}, and run `riddles check`.")


@click.command()
@click.argument("path", metavar="[PATH or ID]", type=options.ANY_PATH, default=".")
@click.option("--riddle", "riddles", metavar="ID", multiple=True, help="Check only this riddle.")
@options.arguments
@click.option("--all", "unfolded", is_flag=True, help="Show every message, not only the first.")
@options.json
@options.html
@click.option("--watch", is_flag=True, help="Check again on every save, until Ctrl-C.")
@options.pack
def check(
    path: Path,
    riddles: tuple[str, ...],
    arguments: tuple[str, ...],
    unfolded: bool,
    as_json: bool,
    html: Path | None,
    watch: bool,
) -> None:
    """Check your answers: a folder, a .py file, a notebook or a zip.

    `riddles check min` checks one riddle in this folder.
    """
    pack = options.chosen_pack()
    if not path.exists():
        riddle, check_name = (named := CheckId(path)).riddle, named.name
        known = pack.offers_riddle(riddle) and [rule.name for rule in pack.riddle(riddle).checks]
        if not known or check_name not in ("", *known):
            raise InputError(f"{path} does not exist, and it is not a riddle of `riddles list`.")
        path, riddles = Path(), (*riddles, riddle)
    start_loading_torch()
    from relu_riddles.student.replay import read_arguments, replaying
    from relu_riddles.student.self_check import read_own_files, self_check, self_check_config
    from relu_riddles.views import terminal

    config = self_check_config(path, pack, tuple(pack.riddle(r).id for r in riddles))
    config = replaying(replace(config, on_slow_call=say_aside), read_arguments(arguments))
    pack, shell = config.pack, options.shell(path, whole=not (riddles or arguments))

    def show(report: "Report", quiet: set[str]) -> None:
        if as_json:
            say_json(report.published())
        else:
            terminal.print_report(report, pack.riddles, shell, unfolded, quiet)
            terminal.print_next_action(report, pack.riddles, shell)
        if html:
            from relu_riddles.views.pages import report_page

            save(html, report_page(report, pack.riddles, shell))

    if watch:
        from relu_riddles.student.watch import watch as changes

        for report, changed in changes(path, config):
            if not as_json:
                click.clear()
            show(report, report.by_riddle().keys() - changed)
            say("Watching for saves. Ctrl-C stops.", err=True)
        return
    report = self_check(read_own_files(path, config.settings.limits), config)
    show(report, set())
    keep_traceback(report.tracebacks)
    if report.faulty or report.unreadable:
        sys.exit(Exit.FAULT if report.faulty else Exit.BAD_INPUT)
    sys.exit(Exit.DONE if report.all_passed else Exit.NOT_PASSED)


@click.command()
@click.argument("name", metavar="ID[.CHECK]")
@click.option(
    "--level",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="1 is a small hint, and 3 a large one.",
)
@options.pack
def hint(name: str, level: int) -> None:
    """Give hints for a riddle, or for one check.

    For example: `riddles hint min`, or `riddles hint min.budget`.
    """
    say(hints(options.chosen_pack(), name, level, more=options.shell().hint(name, level + 1)))


@click.command()
@click.argument("path", type=options.EXISTING, default=".")
@click.option("--student", metavar="ID", help="Your id in the course. The default is your login.")
@click.option(
    "--zip", "zip_file", type=options.OUTPUT, metavar="FILE", help="Write a zip to upload."
)
@options.pack
def submit(path: Path, student: str | None, zip_file: Path | None) -> None:
    """Check your work and hand it in. It need not be finished."""
    start_loading_torch()
    from relu_riddles.course.delivery import deliver
    from relu_riddles.student.self_check import self_check_config
    from relu_riddles.student.submit import NotHandedIn, prepare_hand_in, require_one_assignment
    from relu_riddles.views import terminal

    if not zip_file:
        require_one_assignment(path)
    shell, path = options.shell(path), path.resolve()
    config = replace(self_check_config(path, options.chosen_pack()), on_slow_call=say_aside)
    hand_in = prepare_hand_in(path, config)
    terminal.print_report(hand_in.report, config.pack.riddles, shell)
    trouble = hand_in.warnings
    for line in trouble:
        click.secho(f"\nWARNING: {line}", fg="red", bold=True, err=True)
    try:
        if trouble and sys.stdin.isatty() and not click.confirm("Hand it in like this?", err=True):
            raise NotHandedIn("Fix that, and run `riddles submit` again.")
        time, closing, _ = deliver(hand_in, path, config.settings, student, zip_file)
    except NotHandedIn as error:
        stop(Exit.NOT_PASSED, f"\nNOT handed in. {error}")
    terminal.print_receipt(hand_in.hashes, hand_in.report, time)
    say("", closing, *(f"WARNING: {line}" for line in trouble))
