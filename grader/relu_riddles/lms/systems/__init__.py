"""A file for each learning management system, which sets `LMS` to an `Lms` of the file's name."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relu_riddles.lms.protocol import Lms

NAMES = sorted(module.name for module in pkgutil.iter_modules(__path__))


@cache
def systems() -> "dict[str, Lms]":
    return {name: import_module(f"{__name__}.{name}").LMS for name in NAMES}
