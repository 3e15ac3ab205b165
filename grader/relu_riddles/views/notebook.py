"""Show pages and errors in a notebook."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.common.text import printable

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def shell() -> Any:
    """IPython's shell, or None in plain Python."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def displayed(page: Callable[[], str], text: str = "(results, as HTML)") -> bool:
    """Show the page if this is a notebook's kernel."""
    if in_kernel := hasattr(shell(), "kernel"):
        data = {"text/html": page(), "text/plain": text}
        sys.modules["IPython"].display.display(data, raw=True)
    return in_kernel


def is_colab() -> bool:
    return "google.colab" in sys.modules


def download_on_colab(path: Path) -> None:
    import_module("google.colab.files").download(str(path))


def one_line_errors(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Let a notebook show a stop or a wrong call as one line. Programs get the same exceptions."""
    signature = inspect.signature(function)

    @wraps(function)
    def called(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            advice = f"Run help({function.__name__}) to see how to call it."
            raise _shown_as(error, f"Error: {function.__name__}(): {error}. {advice}") from None
        try:
            return function(*args, **kwargs)
        except KeyboardInterrupt as error:
            raise _shown_as(error, "Stopped.") from None
        except (InputError, GraderFault) as error:
            raise _shown_as(error, f"Error: {error}") from None

    return called


def _shown_as(error: BaseException, line: str) -> BaseException:
    vars(error)["_render_traceback_"] = lambda: [printable(line)]  # IPython asks for this
    return error
