"""Deliver a student's work: through the exchange if there is one, or else as a zip to upload."""

import getpass
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from relu_riddles.model.settings import DEFAULT_ASSIGNMENT, Settings
from relu_riddles.student.last_hand_in import remember
from relu_riddles.student.self_check import folder_of
from relu_riddles.student.submit import ZIP_NAME, HandIn, write_zip

_NO_NBGRADER = (
    "Your course takes work through nbgrader, which is not installed here. To hand in that way, "
    'run\n    pip install "relu-riddles[exchange]"\nand then submit again.\n'
)


class Delivery(NamedTuple):
    """The time for the receipt, what the student must know, and the zip if one was written."""

    time: str
    message: str
    zip_file: Path | None = None


def deliver(
    hand_in: HandIn, path: Path, settings: Settings, student: str | None, zip_file: Path | None
) -> Delivery:
    """With a `zip_file`, the exchange is not looked for. Raises NotHandedIn."""
    delivery = _deliver(hand_in, folder_of(path), settings, student, zip_file)
    remember(folder_of(path), hand_in.report, delivery.time)
    return delivery


def _deliver(
    hand_in: HandIn, folder: Path, settings: Settings, student: str | None, zip_file: Path | None
) -> Delivery:
    lead = ""
    if zip_file is None:
        zip_file, lead = folder / ZIP_NAME, "There is no nbgrader exchange here. "
        if sys.platform == "win32":  # nbgrader's exchange does not work there
            pass
        elif find_spec("nbgrader"):
            from relu_riddles.course.exchange import find_exchange, send

            if app := find_exchange(folder, settings):
                course, time = send(app, hand_in, student)
                who = f" as {student}" if student else ""
                assignment = hand_in.assignment or DEFAULT_ASSIGNMENT
                return Delivery(time, f"Handed in to {course}{who}, assignment {assignment}.")
        elif _expects_an_exchange(folder, settings):
            lead = _NO_NBGRADER
    student = student or getpass.getuser()
    return Delivery(
        write_zip(hand_in, student, zip_file),
        f"{lead}Wrote {zip_file} for the student id {student}.\n"
        "It is NOT handed in yet: you must still upload that file to your course.",
        zip_file,
    )


def _expects_an_exchange(folder: Path, settings: Settings) -> bool:
    configured = any((near / "nbgrader_config.py").exists() for near in (folder, folder.parent))
    return configured or bool(settings.course)
