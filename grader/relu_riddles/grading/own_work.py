"""Set up the self-check, for files on disk and for a function in a live session."""

import io
import linecache
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType

import cloudpickle

from relu_riddles.errors import InputError
from relu_riddles.grading.entry import Entry, read_entry
from relu_riddles.grading.rules import Rules, self_check_confinement
from relu_riddles.pack import Pack
from relu_riddles.program import LiveFunction
from relu_riddles.riddle import Riddle
from relu_riddles.sandbox.session import UNCONFINED
from relu_riddles.settings import SETTINGS_FILE, Limits, Settings, read_settings
from relu_riddles.submission.answers import Answer
from relu_riddles.submission.files import Submission, Unreadable, read_submission
from relu_riddles.submission.names import is_code


def handout_settings(path: Path, pack: Pack) -> Settings:
    """The course's points and limits. Its `pack` is never followed: that would run code."""
    settings = read_settings(path if path.is_dir() else path.parent)
    if missing := set(settings.riddles) - {riddle.id for riddle in pack.riddles}:
        raise InputError(
            f"{SETTINGS_FILE} says that this hand-out has the riddle {min(missing)!r}, which is "
            "not installed. Install your course's own wheel, or name its pack with --pack."
        )
    return settings


def self_check_rules(path: Path, pack: Pack, only: tuple[str, ...] = ()) -> Rules:
    settings = handout_settings(path, pack)
    return Rules(pack, settings, self_check_confinement(pack), only=only, keep_networks=True)


def own_entry(path: Path, rules: Rules) -> Entry:
    return read_entry(path.resolve(), rules, _read_with_neighbours)


def _read_with_neighbours(path: Path, limits: Limits) -> Submission:
    """A single file may use its neighbours, as it would when run where it lies."""
    if path.is_file() and is_code(path.name):
        with suppress(Unreadable):
            if path.name in (files := read_submission(path.parent, limits).files):
                return Submission(files, only=path.name)
    return read_submission(path, limits)


def live_rules(pack: Pack, settings: Settings, only: tuple[str, ...]) -> Rules:
    """A live function may lean on any module of the session, so it is not confined."""
    return Rules(pack, settings, UNCONFINED, only=only, keep_networks=True)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle alone drops the file's name from code, and errors could then cite no cell."""

    def reducer_override(self, obj: object) -> object:
        if isinstance(obj, CodeType):
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)


def live_entry(name: str, builder: Callable[..., object], riddle: Riddle) -> Entry:
    try:
        _Pickler(pickled := io.BytesIO()).dump(builder)
    except Exception as error:
        raise InputError(
            f"{name} uses an object that cannot be copied to another process ({error}). "
            "Make all that the network needs inside the builder."
        ) from error
    labels = _cell_labels()
    if code := getattr(builder, "__code__", None):
        labels.setdefault(code.co_filename, Path(code.co_filename).name)
    paths = [str(Path(entry).resolve()) for entry in sys.path]
    live = LiveFunction(pickled.getvalue(), str(Path.cwd()), paths, labels)
    return Entry(name, {riddle.id: Answer(live)})


def _cell_labels() -> dict[str, str]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    named = (
        (file, shell.compile.format_code_name(file)) for file in list(linecache.cache) if shell
    )
    return {file: " ".join(words) for file, words in named if words}
