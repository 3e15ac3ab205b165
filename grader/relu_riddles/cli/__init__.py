"""The `riddles` command. Each command imports what it needs, as most of it is slow to import."""

import atexit
import gc
import os

import click

from relu_riddles.cli import course, instructor, options, student, workbench
from relu_riddles.cli.common import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="relu-riddles")
@options.pack
def main() -> None:
    """Set the weights of tiny neural networks by hand, and have them proved right.

    New here? Run `riddles init my-riddles`, and read RIDDLES.md in that folder.
    """
    # Most objects here come from large imports and last to the end, so searching them for garbage,
    # on the way and at exit, would only take time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # The provers' matrices are small, and further threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


for _command in (
    *(student.list_, student.init, student.check, student.hint, workbench.explain, workbench.play),
    *(
        workbench.given,
        workbench.train,
        student.submit,
        instructor.grade,
        course.course,
        instructor.release,
        instructor.verify,
    ),
    course.demo,
):
    main.add_command(_command)
