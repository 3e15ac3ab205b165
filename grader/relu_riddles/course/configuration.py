"""The two files that configure a course: nbgrader's and ours. What they hold already is kept."""

import os
import re
from pathlib import Path

import tomlkit

from relu_riddles.catalogue.pack import Pack, bundled_pack
from relu_riddles.common.errors import InputError
from relu_riddles.course.layout import CONFIG_FILE, Course, settings_name

_HOOK = """\
# ReLU Riddles: `nbgrader autograde` and the formgrader hand its assignments to its own
# grader. Where that is not installed, they fail on those assignments.
try:
    import relu_riddles.course.hook
except ImportError:
    pass
else:
    relu_riddles.course.hook.install()
"""

_SETTINGS = """\
# Settings of the assignment "{}". After a change, run `riddles course init` here again.
version = 1
pack = ""           # the folder of your own riddles; empty for the built-in ones
riddles = []        # the riddles that are chosen; empty for all of the pack's
pictures = false    # put a picture of each failed riddle into the feedback
unconfined = false  # grade without confinement, where a machine has none

[points]
# "<riddle>.<check>" = 5

[limits]
# call_seconds = 10
"""


def nbgrader_additions(course: Course, exchange: Path | None) -> str:
    """The lines that the course's nbgrader_config.py lacks."""
    config, path = course.app.config, course.root / CONFIG_FILE
    lines = []
    if not course.directory.course_id:
        # The exchange uses the id in file names and in patterns.
        name = re.sub(r"[^\w.-]+", "-", course.root.name).strip("-") or "course"
        lines.append(f"c.CourseDirectory.course_id = {name!a}")
    if "root" in config.Exchange:
        named = Path(config.Exchange.root).resolve()
        if not named.exists() and (course.root / "exchange").is_dir():
            raise InputError(
                f"The exchange {named} is gone, and {course.root / 'exchange'} exists. If the "
                f"course has moved, change Exchange.root in {path}."
            )
        if exchange and exchange != named:
            raise InputError(
                f"This course already has the exchange {config.Exchange.root}, which its other "
                f"assignments may use. Leave --exchange out, or change Exchange.root in {path}."
            )
    elif exchange or not _has_an_exchange(course):
        lines.append(f"c.Exchange.root = {str(exchange or course.root / 'exchange')!a}")
    hooked = path.exists() and b"relu_riddles.course.hook" in path.read_bytes()
    settings = "\n".join(["c = get_config()  # noqa", *lines, ""]) if lines else ""
    return "\n".join(filter(None, [settings, "" if hooked else _HOOK]))


def _has_an_exchange(course: Course) -> bool:
    """Whether the course has a service such as ngshare, or nbgrader's default folder."""
    from nbgrader.exchange.default import Exchange

    return bool(course.app.config.ExchangeFactory) or os.path.isdir(Exchange.root.default_value)


def append_to_nbgrader_config(root: Path, additions: str) -> None:
    if additions:
        with open(root / CONFIG_FILE, "a", encoding="ascii") as file:
            file.write("\n\n" * bool(file.tell()) + additions)


def remember_pack(course: Course, pack: Pack) -> None:
    inside = pack.root.is_relative_to(course.root)  # then it moves with the course
    place = str(pack.root.relative_to(course.root) if inside else pack.root)
    remember(
        course, pack="" if pack.root == bundled_pack().root else place, riddles=list(pack.chosen)
    )


def remember(course: Course, **values: object) -> None:
    """Set these of the assignment's settings."""
    path = course.root / settings_name(course.assignment)
    before = path.read_text("utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(before or _SETTINGS.format(course.assignment))
    for name, value in values.items():
        if document.get(name, type(value)()) != value:
            document[name] = value
    if (after := tomlkit.dumps(document)) != before:
        path.write_text(after, "utf-8")
