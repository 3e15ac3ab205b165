"""The instructor's commands that need no course."""

import sys
from pathlib import Path

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import Exit, keep_traceback, say, say_json, start_loading_torch
from relu_riddles.common.text import one_line


@click.command()
@click.argument("paths", metavar="PATH...", type=options.ANY_PATH, nargs=-1, required=True)
@options.json
@options.jobs
@options.unconfined
@options.pack
def grade(paths: tuple[Path, ...], as_json: bool, jobs: int | None, unconfined: bool) -> None:
    """Run the hidden checks on submissions, with no course."""
    from relu_riddles.grading.pool import WorkerPool, available_cores

    pack = options.chosen_pack()
    pack.require_solutions()
    with WorkerPool(min(len(paths), jobs or available_cores())) as workers:
        workers.start()
        from relu_riddles.grading.config import GradingConfig, confinement_for
        from relu_riddles.model.settings import Settings
        from relu_riddles.views.terminal import print_report

        resolved = [
            path.resolve() if path.is_dir() and not path.is_symlink() else path for path in paths
        ]
        config = GradingConfig(pack, Settings(), confinement_for(pack, resolved, unconfined))
        faulty, unreadable = False, True
        for index, report in enumerate(workers.grade(config, resolved)):
            faulty, unreadable = faulty or report.faulty, unreadable and report.unreadable
            keep_traceback(report.tracebacks)
            if as_json:
                say_json(report.published())
            else:
                say(*[""] * bool(index), f"==== {one_line(str(paths[index]))}", "")
                print_report(report, pack.riddles)
    sys.exit(Exit.FAULT if faulty else Exit.BAD_INPUT if unreadable else Exit.DONE)


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@options.pack
def release(folder: Path) -> None:
    """Write the students' wheel, which holds no secret."""
    start_loading_torch()
    from relu_riddles.model.settings import Settings
    from relu_riddles.packs.verify import require_sound
    from relu_riddles.packs.wheel import write_wheel

    pack = options.chosen_pack()
    for warning in require_sound(pack, Settings()):
        say(warning, err=True)
    wheel = write_wheel(pack, folder)
    say(
        f"Wrote {wheel}",
        f"Students install it with: pip install {wheel.name}",
        f'To hand in through nbgrader:  pip install "{wheel.name}[exchange]"',
    )


@click.command()
@click.option("--write", is_flag=True, help="First write the generated files in exercises/ anew.")
@options.pack
def verify(write: bool) -> None:
    """Check a pack of riddles against itself."""
    start_loading_torch()
    from relu_riddles.model.settings import Settings
    from relu_riddles.packs import verify as verifier

    pack = options.chosen_pack()
    if write:
        verifier.write_generated(pack)
    outcomes = verifier.verify(pack, Settings())
    status = Exit.DONE
    for outcome in outcomes:
        if faults := [*outcome.problems, *outcome.outdated]:
            status = Exit.NOT_PASSED
        click.secho("FAILED  " if faults else "ok      ", fg="red" if faults else "green", nl=False)
        say(outcome.subject, *(f"          {fault}" for fault in faults))
    sys.exit(status)
