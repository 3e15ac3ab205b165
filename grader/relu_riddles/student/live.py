"""Self-check a function of a running Python session, such as a notebook's."""

import ast
import io
import linecache
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType

import cloudpickle

from relu_riddles.common.asides import with_asides
from relu_riddles.common.errors import InputError
from relu_riddles.grading.attempt_run import for_one_submission
from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.grade import grade_attempt
from relu_riddles.model.pack import Pack
from relu_riddles.model.program import LiveFunction
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.submission.attempts import Attempt


def live_config(riddle: Riddle, pack: Pack, settings: Settings) -> GradingConfig:
    """A function may use any module of its session, so it is checked with no guards."""
    pack = pack.including([riddle.id])
    return GradingConfig(pack, settings, confinement=None, only=(riddle.id,), keep_networks=True)


def check_live(builder: Callable[..., object], riddle: Riddle, config: GradingConfig) -> Report:
    """Run the self-check on a function."""
    name = getattr(builder, "__name__", riddle.builder)
    attempt = _attempt(name, builder)
    with for_one_submission(config) as shared:
        report = grade_attempt(riddle, attempt, public_checks(config), config, shared)
    return Report.joined(name, config.confined, [report], [])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A cloudpickle that keeps the file's name in code, so that errors can cite their cell."""

    def reducer_override(self, obj: object) -> object:
        if isinstance(obj, CodeType):
            return marshal.loads, (marshal.dumps(_as_graded(obj)),)
        return super().reducer_override(obj)


def _as_graded(code: CodeType) -> CodeType:
    """The code with its `print` and `assert` marked as in a graded file, if its source is known."""
    name, source = code.co_filename, "".join(linecache.getlines(code.co_filename))
    with suppress(SyntaxError, ValueError):
        # One statement at a time, as a notebook compiles them, and then whole, as a file is.
        body = ast.parse(source).body if "print" in source or "assert" in source else []
        for tree in (ast.Module(part, []) for part in [*([node] for node in body), body]):
            plain = _nested(compile(tree, name, "exec"))
            if code in plain:  # or else the source is not the one that was run
                marked = _nested(compile(with_asides(tree), name, "exec"))
                return marked[plain.index(code)]
    return code


def _nested(code: CodeType) -> list[CodeType]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [code, *(nested for constant in inner for nested in _nested(constant))]


def _attempt(name: str, builder: Callable[..., object]) -> Attempt:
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
    return Attempt(LiveFunction(pickled.getvalue(), str(Path.cwd()), paths, labels))


def _cell_labels() -> dict[str, str]:
    """What the student calls each of the files in which IPython keeps the session's cells."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    history = shell.history_manager.input_hist_parsed if shell else []
    numbers = {cell.strip(): number for number, cell in enumerate(history) if cell.strip()}
    cells = {
        file: "".join(linecache.getlines(file)).strip()
        for file in list(linecache.cache)
        if "ipy" in file
    }
    return {file: f"Cell In[{numbers[cell]}]" for file, cell in cells.items() if cell in numbers}
