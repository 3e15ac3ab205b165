"""Self-check a function of a running Python session, such as a notebook's."""

import ast
import inspect
import io
import linecache
import marshal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from relu_riddles.catalogue.generating import stored_variants
from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.asides import with_asides
from relu_riddles.common.errors import InputError
from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.grade import Grader, ungraded
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.program import Listing, LiveFunction
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.submission.attempts import still_the_stub
from relu_riddles.submission.versions import after_the_stub


def live_config(riddle: Riddle, pack: Pack, settings: Settings) -> GradingConfig:
    """A function may use any module of its session, so it is checked with no guards."""
    pack = pack.including([riddle.id])
    return GradingConfig(
        pack,
        settings,
        confinement=None,
        only=(riddle.id,),
        keep_networks=True,
        variants=stored_variants(pack, Path.cwd()),
    )


def check_live(builder: Callable[..., object], riddle: Riddle, config: GradingConfig) -> Report:
    """Run the self-check on a function."""
    name = getattr(builder, "__name__", riddle.builder)
    with suppress(OSError, TypeError):  # its source is not always known
        if after_the_stub(inspect.getsource(builder), riddle) == "":
            untouched = still_the_stub(riddle, "this session")
            return ungraded(name, untouched, public_checks(config), config)
    attempt = _attempt(name, builder)
    with closing(Grader(public_checks(config), config)) as grader:
        report = grader.grade_attempt(riddle, attempt)
    return Report.joined(name, config.confined, [report], [])


def better_in_session(
    handed_in: Report, names: Mapping[str, Any], config: GradingConfig
) -> Iterator[str]:
    """A warning for each of a session's functions that scores more than the files handed in."""
    for riddle_id, checks in handed_in.by_riddle().items():
        riddle, score = config.pack.riddle(riddle_id), sum(check.score for check in checks)
        if riddle.builder not in names or all(check.status == "passed" for check in checks):
            continue
        own = live_config(riddle, config.pack, config.settings)
        with suppress(InputError):  # it cannot be copied
            if (live := check_live(names[riddle.builder], riddle, own).score) > score:
                yield (
                    f"{riddle.id} scores {live:g} in this session, but only {score:g} in what you "
                    "hand in. Restart the session, run your cells from the top, and try again."
                )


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
    cells = {file: Listing(labels[file], "".join(linecache.getlines(file))) for file in labels}
    paths = [str(Path(entry).resolve()) for entry in sys.path]
    return Attempt(LiveFunction(pickled.getvalue(), str(Path.cwd()), paths, cells))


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
