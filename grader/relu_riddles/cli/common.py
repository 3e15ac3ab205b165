"""What all commands share: the exit statuses, and the way that results and errors are shown."""

import codecs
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
from typing import Any, NoReturn

import click

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.common.text import printable
from relu_riddles.packs import STAFF_ONLY


class Exit(IntEnum):
    DONE = 0
    NOT_PASSED = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130


def start_loading_torch() -> None:
    """Start the fork server, so that it loads torch while this process imports the rest."""
    from relu_riddles.sandbox.host.launcher import shared_launcher

    shared_launcher()


def say(*lines: object, err: bool = False) -> None:
    click.echo(printable("\n".join(map(str, lines))), err=err)


def say_aside(line: str) -> None:
    say(line, err=True)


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


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """Keep a formula readable in a code page that lacks its signs."""
    assert isinstance(error, UnicodeEncodeError)
    signs = {"−": "-", "·": "*", "×": "x", "≈": "~", "±": "+-", "…": "...", "█": "#"}
    return "".join(signs.get(c, "?") for c in error.object[error.start : error.end]), error.end


class Commands(click.Group):
    """Lists its commands in the order of use, and shows no traceback of ours."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            codecs.register_error("plain signs", _plain_signs)
            sys.stdout.reconfigure(errors="plain signs")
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
            remedy = " Free some space, and run this again. Finished work is kept." * full
            stop(Exit.BAD_INPUT, f"Error: {place}{error.strerror or error}.{remedy}")
        except Exception as error:
            if (
                isinstance(error, ModuleNotFoundError)
                and (name := str(error.name).split(".")[0].replace("_", "-")) in STAFF_ONLY
            ):
                stop(
                    Exit.BAD_INPUT,
                    f"Error: This command needs {name}, which the students' wheel leaves "
                    "out. Install the full package.",
                )
            keep_traceback(traceback.format_exc())
            what = error if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"
            stop(Exit.FAULT, f"The grader failed, so it gave no score: {what}")
