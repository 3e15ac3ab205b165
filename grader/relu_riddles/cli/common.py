"""What all commands share: the pack option, the exit statuses and the way errors are shown."""

import errno
import io
import json
import os
import sys
import tempfile
import traceback
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.common.text import printable

if TYPE_CHECKING:
    from relu_riddles.model.pack import Pack

ANY_PATH = click.Path(path_type=Path, readable=False)
EXISTING = click.Path(path_type=Path, exists=True)
FOLDER = click.Path(path_type=Path, file_okay=False)
OUTPUT = click.Path(path_type=Path, dir_okay=False, readable=False)


class Exit(IntEnum):
    DONE = 0
    NOT_PASSED = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130


def _remember_pack(context: click.Context, _: object, folder: Path | None) -> None:
    if folder:
        context.meta["pack"] = folder.resolve()


pack_option = click.option(
    "--pack",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    expose_value=False,
    callback=_remember_pack,
    help="Use the riddles in this folder. The default is $RIDDLES_PACK, or the bundled ones.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
html_option = click.option("--html", type=OUTPUT, metavar="FILE", help="Also write a page.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers. The default is one a core."
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Run students' code with all your rights and no guards."
)


def pack_folder() -> Path | None:
    named = click.get_current_context().meta.get("pack") or os.environ.get("RIDDLES_PACK")
    return Path(named).resolve() if named else None


def chosen_pack() -> "Pack":
    from relu_riddles.model.pack import open_pack

    return open_pack(pack_folder())


def start_loading_torch() -> None:
    """Start the fork server, so that it loads torch while this process imports the rest."""
    from relu_riddles.sandbox.host.launcher import shared_launcher

    shared_launcher()


def say(*lines: object, err: bool = False) -> None:
    click.echo(printable("\n".join(map(str, lines))), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value))


def save(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    say(f"Wrote {path}", err=True)


def keep_traceback(text: str) -> None:
    """Save the traceback of a fault of the grader, or show it if the user has asked for that."""
    if text and os.environ.get("RIDDLES_TRACEBACK"):
        say(text, err=True)
    elif text:
        with suppress(OSError):
            descriptor, path = tempfile.mkstemp(".log", "relu-riddles-fault-")
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(printable(text))
            say(f"The details of the grader's fault are in {path}", err=True)


def stop(status: Exit, message: str) -> NoReturn:
    say(message, err=True)
    sys.exit(status)


class Commands(click.Group):
    """Lists its commands in the order of use, and shows no traceback of ours."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            stop(Exit.INTERRUPTED, "\nStopped.")
        except InputError as error:
            stop(Exit.BAD_INPUT, f"Error: {error}")
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            place = f"{error.filename}: " if error.filename else ""
            remedy = " Free some space, and run this again: it goes on from there." * full
            stop(Exit.BAD_INPUT, f"Error: {place}{error.strerror or error}.{remedy}")
        except Exception as error:
            keep_traceback(traceback.format_exc())
            what = error if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"
            stop(Exit.FAULT, f"The grader failed, and no score follows from this: {what}")
