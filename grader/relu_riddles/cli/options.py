"""The options and kinds of path that several commands take."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from relu_riddles.model.pack import Pack, open_pack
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
    help="Use the riddles in this folder. The default is $RIDDLES_PACK, or the bundled ones.",
)
assignment = click.option(
    "--assignment",
    metavar="NAME",
    help='One of several assignments. The default is the only one, or else "riddles".',
)
riddles = click.option(
    "--riddle",
    "riddles",
    metavar="ID",
    multiple=True,
    help="Choose this riddle. Give it once for each; `riddles list` shows them.",
)
arguments = click.option(
    "--with",
    "arguments",
    metavar="NAME=VALUE",
    multiple=True,
    help="Call your builder with this argument, to replay a failure. Give it once for each.",
)
json = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
html = click.option("--html", type=OUTPUT, metavar="FILE", help="Also write a page.")
jobs = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers. The default is one a core."
)
unconfined = click.option(
    "--unconfined", is_flag=True, help="Run students' code with all your rights and no guards."
)


def pack_folder() -> Path | None:
    named = click.get_current_context().meta.get("pack") or os.environ.get("RIDDLES_PACK")
    return Path(named).resolve() if named else None


def chosen_pack(riddles: Iterable[str] = ()) -> Pack:
    return open_pack(pack_folder(), riddles)


def shell(path: Path = Path(), whole: bool = True) -> Shell:
    """The commands that we suggest name the same work and the same pack as this one."""
    return Shell(str(path), str(click.get_current_context().meta.get("pack", "")), whole)
