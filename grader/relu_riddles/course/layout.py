"""A course: its nbgrader configuration, its folders and its settings."""

import glob
import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory

from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course.folders import DRAFT
from relu_riddles.course.store import Store, assignments, default_assignment
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT, SETTINGS_FILE, Settings, read_settings

CONFIG_FILE = "nbgrader_config.py"


@dataclass(frozen=True)
class Course:
    """An nbgrader course, opened at one of its assignments.

    Give `app` to nbgrader's classes as their parent, to configure them.
    """

    app: Any
    directory: Any
    assignment: str

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @cached_property
    def store(self) -> Store:
        return Store(self.root, self.assignment, self.directory.groupshared)

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root, settings_name(self.assignment))

    @cached_property
    def pack(self) -> Pack:
        return open_pack(
            self.settings.pack and self.root / self.settings.pack, self.settings.riddles
        )

    @property
    def exchange(self) -> str:
        """The exchange's folder, or "" if the course leaves it to nbgrader or to a service."""
        named = self.app.config.Exchange.get("root")
        return str(self.root / named) if named else ""

    @property
    def timezone(self) -> str:
        return str(self.app.config.Exchange.get("timezone", "UTC"))

    def save(self, path: Path, content: bytes) -> None:
        """Write grades or work, which may go outside the course, for its instructors alone."""
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
            path.write_bytes(content)
        else:
            write_whole(path, content, 0o660 if self.directory.groupshared else 0o600)

    def others(self) -> list["Course"]:
        """The course, opened at each of its other assignments."""
        names = (name for name in assignments(self.root) if name != self.assignment)
        return [Course(self.app, self.directory, name) for name in names]

    def command(self, name: str, *arguments: str) -> str:
        """A `riddles course` command for this assignment, as it is typed in the course's folder."""
        which = [] if self._is_alone else ["--assignment", self.assignment]
        return shlex.join(["riddles", "course", name, ".", *arguments, *which])

    @cached_property
    def _is_alone(self) -> bool:
        return assignments(self.root) == [self.assignment]

    def folder(self, step: str, student: str = ".") -> Path:
        """The assignment's folder in source, release, submitted, autograded or feedback."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, self.assignment))

    def pattern(self, step: str, students: str = "*") -> str:
        """A glob in which only `students` is special. nbgrader's own trips over brackets."""
        if students != "*" and self.folder(step, students).exists():
            return glob.escape(str(self.folder(step, students)))
        return glob.escape(str(self.folder(step, "\0"))).replace("\0", students)

    def students(self, step: str, students: str = "*") -> dict[str, Path]:
        """Those who have a folder for the assignment at this step, by id."""
        before, _, after = str(self.folder(step, "\0")).partition("\0")
        paths = sorted(glob.glob(self.pattern(step, students), include_hidden=True))
        found = {path.removeprefix(before).removesuffix(after): Path(path) for path in paths}
        excluded = [*self.excluded, ".ipynb_checkpoints", DRAFT, f"{DRAFT}-old"]
        # Where a course's layout ends with the student, loose files match the pattern too.
        return {s: p for s, p in found.items() if s not in excluded and (after or not p.is_file())}

    @cached_property
    def excluded(self) -> set[str]:
        return set(self.directory.student_id_exclude.split(","))


def settings_name(assignment: str) -> str:
    return SETTINGS_FILE if assignment == DEFAULT_ASSIGNMENT else f"riddles.{assignment}.toml"


def quote_gradebook_paths() -> None:
    """Make nbgrader's default gradebook work in a path with % or ?, which it puts into a URL."""

    def default_url(directory: Any) -> str:
        path = Path(directory.root, "gradebook.db").absolute()
        stock = f"sqlite:///{path}"
        read = Path(sql.make_url(stock).database or "")
        # A course that began without this keeps its gradebook where the misread URL led.
        began = not path.exists() and read.is_file() and path.with_name("release").exists()
        if read == path or began:
            return stock
        return sql.URL.create("sqlite", database=str(path)).render_as_string()

    CourseDirectory._db_url_default = default_url


def load_app(*folders: Path) -> Any:
    """nbgrader as its commands find it configured when run in these folders. The last one wins."""
    quote_gradebook_paths()
    app = NbGrader(raise_config_file_errors=True)
    app.log = logging.Logger("nbgrader", logging.ERROR)
    for folder in folders:
        with chdir(folder), _importable(folder):
            try:
                app.load_config_file(suppress_errors=False)
            except Exception as error:
                raise InputError(
                    f"nbgrader's configuration ({CONFIG_FILE}, in {folder} or in Jupyter's "
                    f"folders) cannot be loaded: {type(error).__name__}: {error}"
                ) from error
    return app


@contextmanager
def entered(root: Path, assignment: str) -> Iterator[Course]:
    """Work in the course's folder, as nbgrader does: its settings may hold relative paths."""
    root = root.resolve()
    app = load_app(root)
    settings = app.config.CourseDirectory
    if (named := (root / settings.get("root", "")).resolve()) != root:
        raise InputError(
            f"nbgrader's configuration sets CourseDirectory.root to {named}, so its commands "
            f"would work there, and not in {root}. Keep {CONFIG_FILE} in the course's own folder, "
            "let CourseDirectory.root in it be that folder, and name that folder as COURSE."
        )
    settings.update(root=str(root), assignment_id=assignment)
    with chdir(root), _importable(root):
        yield Course(app, CourseDirectory(parent=app), assignment)


@contextmanager
def open_course(
    root: Path, assignment: str | None = None, pack: Path | None = None
) -> Iterator[Course]:
    """A course that has the assignment. `pack`, if given, must be the one that it remembers."""
    known, assignment = assignments(root), assignment or default_assignment(root)
    if not known:
        raise InputError(
            f"{root} is not a course with an assignment of riddles, or you may not read its "
            f".riddles folder. To add one, run `riddles course init {root}`."
        )
    if assignment not in known:
        raise InputError(
            f"This course has no assignment of riddles called {assignment!r}. Name one of these "
            f"with --assignment: {', '.join(known)}."
        )
    named = pack and open_pack(pack)
    with entered(root, assignment) as course:
        if named and named.root != course.pack.root:
            raise InputError(
                f"The assignment {assignment} uses the pack in {course.pack.root}. To change that, "
                f"run `{course.command('init', '--pack', str(pack))}` in the course."
            )
        yield course


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    """Let Python import from the folder, where a course keeps its own plugins."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
