"""The student's side of nbgrader's exchange: hand work in, and see that it has arrived."""

import json
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import Exchange, ExchangeFetchFeedback
from nbgrader.utils import get_username, ignore_patterns
from traitlets.config import Config

from relu_riddles.common.disk import write_files
from relu_riddles.common.errors import InputError
from relu_riddles.course.layout import load_app
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT, Settings
from relu_riddles.student.submit import HandIn, NotHandedIn
from relu_riddles.submission.names import MANIFEST


def find_exchange(folder: Path, settings: Settings) -> Any:
    """nbgrader, configured for handing in the work in `folder`. None if there is no exchange."""
    # The assignment was fetched in the folder above, so that one's configuration counts too.
    app = load_app(folder.parent, Path.cwd(), folder)
    config = app.config
    if settings.course:
        config.CourseDirectory.course_id = settings.course
    configured = "root" in config.Exchange or "submit" in config.ExchangeFactory
    if not configured:
        config.Exchange.root = settings.exchange or Exchange.root.default_value
        if not (os.path.isdir(config.Exchange.root) and "course_id" in config.CourseDirectory):
            return None
    return app


def exchange_step(
    app: Any, assignment: str, step: str, student: str | None = None, **traits: object
) -> Any:
    """One of the configured exchange's classes, such as "Submit", ready to start."""
    directory = CourseDirectory(parent=app, assignment_id=assignment)
    directory.student_id = student or directory.student_id
    make = getattr(ExchangeFactory(parent=app), step)
    authenticator = Authenticator(parent=app)
    return make(coursedir=directory, authenticator=authenticator, parent=app, **traits)


def send(app: Any, hand_in: HandIn, student: str | None) -> tuple[str, str]:
    """Hand the work in. Return the course's id and the exchange's own timestamp."""
    if student and set(student) & set("*+/"):
        raise InputError("The exchange takes no student id with a *, a + or a / in it.")
    assignment = hand_in.assignment or DEFAULT_ASSIGNMENT
    with tempfile.TemporaryDirectory() as stage:
        # The exchange takes a folder with the assignment's name, and only these files are to go.
        write_files(Path(stage, assignment), hand_in.files)
        where = {"assignment_dir": stage, "path_includes_course": False}
        app.update_config(Config({"Exchange": where}))
        submit = exchange_step(app, assignment, "Submit", student, **where)
        _require_nothing_dropped(submit.coursedir, Path(stage, assignment))
        if student and student != (login := get_username()):
            said = {"version": 1, "student": student, "login": login}
            Path(stage, assignment, MANIFEST).write_text(json.dumps(said))
        app.log.disabled = True  # what it would log, it also raises
        try:
            submit.start()
        except Exception as error:
            raise NotHandedIn(f"The exchange refused the work: {error}") from error
        finally:
            app.log.disabled = False
    if not submit.timestamp:  # this is how ngshare fails
        raise NotHandedIn("The exchange did not confirm that the work arrived.")
    if isinstance(submit, Exchange):
        _require_arrival(Path(submit.inbound_path, submit.assignment_filename), hand_in)
    return submit.coursedir.course_id, str(submit.timestamp)


def _require_nothing_dropped(directory: Any, stage: Path) -> None:
    """Stop if the exchange would leave files out, as it would still report success."""
    dropped = ignore_patterns(directory.ignore, directory.include, directory.max_file_size)
    for folder, folders, files in os.walk(stage):
        # The hand-out's own text and settings are no loss.
        if lost := [
            n for n in dropped(folder, folders + files) if not n.endswith((".md", ".toml"))
        ]:
            raise NotHandedIn(
                f"The exchange would leave out {', '.join(sorted(lost))}, because of nbgrader's "
                "settings CourseDirectory.include, ignore or max_file_size. Take out what your "
                "answers do not need, or tell your instructor."
            )


def _require_arrival(folder: Path, hand_in: HandIn) -> None:
    for name, data in hand_in.files.items():
        arrived = (folder / name).is_file() and (folder / name).read_bytes() == data
        if not arrived and not name.endswith((".md", ".toml")):
            raise NotHandedIn(f"{name} did not arrive whole in the exchange.")


def members_page(released: Path, assignment: str, student: str) -> Path:
    """Where feedback lies for a member of a group who has not handed in. Only they can read it."""
    return released / f"{student}+{assignment}.html"


@cache
def fetch_members_feedback() -> None:
    """Make `nbgrader fetch_feedback` fetch that page too. It knows only of one's own hand-ins."""
    stock = ExchangeFetchFeedback.init_src

    def init_src(command: Any) -> None:
        stock(command)
        page = members_page(
            Path(command.outbound_path), command.coursedir.assignment_id, get_username()
        )
        if os.access(page, os.R_OK) and not command.feedback_files:
            command.feedback_files.append((Path(NOTEBOOK).stem, "group", str(page)))

    ExchangeFetchFeedback.init_src = init_src
