"""ReLU Riddles. docs/reference.md lists the public names, and all others may change."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relu_riddles.jupyter import check, explain, hint, play, submit, train, validate

__all__ = ["check", "explain", "hint", "play", "submit", "train", "validate"]


def __getattr__(name: str) -> object:
    # On first use, so that `riddles --help` and the sandbox import none of it.
    if name in __all__:
        return getattr(import_module("relu_riddles.jupyter"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
