"""The options and kinds of path that several commands take."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.views.prompt import Shell

ANY_PATH = click.Path(path_type=Path, readable=False)
EXISTING = click.Path(path_type=Path, exists=True)
FOLDER = click.Path(path_type=Path, file_okay=False)
OUTPUT = click.Path(path_type=Path, dir_okay=False, readable=False)


def _remember_pack(context: click.Context, _: object, folder: Path | None) -> None:
    if folder:
        context.meta["pack"] = folder.resolve()


pack = click.option(
    "--pack",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    expose_value=False,
    callback=_remember_pack,
    help="Use the riddles in this folder. The default is $RIDDLES_PACK, or the built-in riddles.",
)
assignment = click.option(
    "--assignment",
    metavar="NAME",
    help="The assignment to use. You need this only if the course has several.",
)
riddles = click.option(
    "--riddle",
    "riddles",
    metavar="ID",
    multiple=True,
    help="Choose a riddle from `riddles list`. Repeat the option to choose several.",
)
arguments = click.option(
    "--with",
    "arguments",
    metavar="NAME=VALUE",
    multiple=True,
    help="Call your builder with this argument, such as n=5. Repeat the option for several.",
)
json = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
html = click.option(
    "--html", type=OUTPUT, metavar="FILE", help="Also write the result as a web page."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many submissions to grade at the same time. The default is one for each core.",
)
unconfined = click.option(
    "--unconfined",
    is_flag=True,
    help="Do not confine students' code. It can then do everything that you can do.",
)


def pack_folder() -> Path | None:
    named = click.get_current_context().meta.get("pack") or os.environ.get("RIDDLES_PACK")
    return Path(named).resolve() if named else None


def chosen_pack(riddles: Iterable[str] = ()) -> Pack:
    return open_pack(pack_folder(), riddles)


def shell(path: Path = Path(), whole: bool = True) -> Shell:
    """The commands that we suggest name the same work and the same pack as this one."""
    return Shell(str(path), str(click.get_current_context().meta.get("pack", "")), whole)
