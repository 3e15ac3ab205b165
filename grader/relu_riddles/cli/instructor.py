"""The instructor's commands that need no course."""

import secrets
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from relu_riddles.catalogue.pack import Pack
from relu_riddles.cli import options
from relu_riddles.cli.common import Exit, keep_traceback, say, say_json, start_loading_torch
from relu_riddles.common.disk import write_whole, zipped
from relu_riddles.common.text import one_line


@click.command()
@click.argument("paths", metavar="PATH...", type=options.ANY_PATH, nargs=-1, required=True)
@options.json
@options.jobs
@options.unconfined
@options.riddles
@options.pack
def grade(
    paths: tuple[Path, ...],
    as_json: bool,
    jobs: int | None,
    unconfined: bool,
    riddles: tuple[str, ...],
) -> None:
    """Grade submissions with the hidden checks, without a course."""
    from relu_riddles.grading.pool import WorkerPool, available_cores

    pack = options.chosen_pack(riddles)
    pack.require_solutions()
    with WorkerPool(jobs or available_cores()) as workers:
        workers.start(len(paths))
        from relu_riddles.grading.config import GradingConfig, confinement_for
        from relu_riddles.model.report import Report
        from relu_riddles.model.settings import Settings
        from relu_riddles.submission.manifest import riddles_of_zip
        from relu_riddles.views.terminal import print_report

        resolved = [
            path.resolve() if path.is_dir() and not path.is_symlink() else path for path in paths
        ]

        def pack_of(path: Path) -> Pack:
            """A submit zip says which riddles it answers, unless --riddle does."""
            return pack if riddles else pack.choose(riddles_of_zip(path, pack))

        def reports() -> Iterator[tuple[Pack, Report]]:
            for own, group in groupby(resolved, pack_of):
                config = GradingConfig(own, Settings(), confinement_for(own, resolved, unconfined))
                yield from ((own, report) for report in workers.grade(config, list(group)))

        faulty, unreadable = False, True
        for index, (own, report) in enumerate(reports()):
            faulty, unreadable = faulty or report.faulty, unreadable and report.unreadable
            keep_traceback(report.tracebacks)
            if as_json:
                say_json(report.published())
            else:
                say(*[""] * bool(index), f"==== {one_line(str(paths[index]))}", "")
                print_report(report, own.riddles, options.shell(paths[index]), unfolded=True)
    sys.exit(Exit.FAULT if faulty else Exit.BAD_INPUT if unreadable else Exit.DONE)


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@click.option(
    "--course",
    "root",
    type=options.FOLDER,
    metavar="COURSE",
    help="Also write the hand-out, with this course's riddles, points and limits.",
)
@options.assignment
@click.option("--gradescope", is_flag=True, help="Also write an autograder for Gradescope.")
@click.option("--leaderboard", is_flag=True, help="Let Gradescope rank the smallest networks.")
@options.riddles
@options.pack
def release(
    folder: Path,
    root: Path | None,
    assignment: str | None,
    gradescope: bool,
    leaderboard: bool,
    riddles: tuple[str, ...],
) -> None:
    """Write the package that students install. It has no solutions."""
    if assignment and not root:
        raise click.UsageError("--assignment needs --course.")
    if leaderboard and not gradescope:
        raise click.UsageError("--leaderboard needs --gradescope.")
    if riddles and root:
        raise click.UsageError("A course has its own riddles. Choose them with `course init`.")
    start_loading_torch()
    from relu_riddles.catalogue.generating import handed_out, variants_from
    from relu_riddles.model.settings import Settings
    from relu_riddles.packs.verify import require_sound
    from relu_riddles.packs.wheel import write_wheel

    if root:
        from relu_riddles.course.layout import open_course

        with open_course(root, assignment, options.pack_folder()) as course:
            pack, settings, assignment = course.pack, course.settings, course.assignment
            seed, variants = course.store.seed, handed_out(pack, course.folder("source"))
    else:
        pack, settings, seed = options.chosen_pack(riddles), Settings(), ""
        variants = variants_from(pack, seed=None)
    for warning in require_sound(pack, settings):
        say(warning, err=True)
    wheel = write_wheel(pack, folder)
    say(
        f"Wrote {wheel}",
        f"Students install it with: pip install {wheel.name}",
        f'To hand in through nbgrader:  pip install "{wheel.name}[exchange]"',
    )
    from relu_riddles.packs.release import CourseHandout, autograder_zip

    if assignment:
        files, path = (
            CourseHandout(pack, settings, assignment).files(variants),
            folder / f"{assignment}.zip",
        )
        path.write_bytes(zipped({name: text.encode() for name, text in files.items()}))
        say("", f"Wrote {path}", "Students unpack it into a new folder, and work there.")
    if gradescope:
        path = folder / "autograder.zip"
        write_whole(
            path,
            autograder_zip(
                pack, settings, seed or secrets.token_hex(32), wheel, variants, leaderboard
            ),
            0o600,
        )
        say(
            "",
            f"Wrote {path}",
            "It holds the solutions, so it is not for students. Upload it to Gradescope.",
        )


@click.command()
@click.option("--write", is_flag=True, help="First update the generated files in exercises/.")
@options.riddles
@options.pack
def verify(write: bool, riddles: tuple[str, ...]) -> None:
    """Test a pack of riddles with its own right and wrong answers."""
    start_loading_torch()
    from relu_riddles.model.settings import Settings
    from relu_riddles.packs import verify as verifier

    pack = options.chosen_pack(riddles)
    if write:
        verifier.write_generated(pack)
    outcomes = verifier.verify(pack, Settings())
    status = Exit.DONE
    for outcome in outcomes:
        if faults := [*outcome.problems, *outcome.warnings]:
            status = Exit.NOT_PASSED
        click.secho("FAILED  " if faults else "ok      ", fg="red" if faults else "green", nl=False)
        say(outcome.subject, *(f"          {fault}" for fault in faults))
    sys.exit(status)
