"""ReLU Riddles. docs/reference.md lists the public names, and all others may change."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relu_riddles.jupyter import check, explain, hint, play, submit, train, validate
    from relu_riddles.own_network import given

__all__ = ["check", "explain", "given", "hint", "play", "submit", "train", "validate"]


def __getattr__(name: str) -> object:
    # On first use, so that `riddles --help` and the sandbox import none of it.
    if name in __all__:
        module = "own_network" if name == "given" else "jupyter"  # a builder may call `given`
        return getattr(import_module(f"relu_riddles.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
