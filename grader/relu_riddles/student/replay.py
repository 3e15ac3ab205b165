"""Narrow the self-check to the arguments that a counterexample names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import assignments
from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.riddle import Riddle


def read_arguments(texts: Iterable[str]) -> dict[str, int]:
    """Read the values of `--with`, such as "n=5"."""
    found = {}
    for text in texts:
        name, _, value = text.partition("=")
        try:
            found[name.strip()] = int(value.replace("−", "-"))
        except ValueError:
            raise InputError(
                f"--with takes a name and a whole number, such as n=5, and not {text!r}. Give it "
                "once for each argument."
            ) from None
    return found


def replaying(config: GradingConfig, arguments: Mapping[str, int]) -> GradingConfig:
    """The same self-check, on these arguments alone. Refuses those that no check would try."""
    for name, value in arguments.items():
        if type(value) is not int:
            raise InputError(f"{name} must be a whole number, and not {value!r}.")
    narrowed = replace(config, replay=dict(arguments))
    if arguments and not public_checks(narrowed):
        riddles = [riddle for riddle in config.pack.riddles if config.includes(riddle.id)]
        named = [riddle for riddle in riddles if riddle.parameters.keys() & arguments.keys()]
        tried = " ".join(map(_what_is_tried, named or riddles))
        raise InputError(f"No check uses {assignments(arguments)}. {tried}")
    return narrowed


def _what_is_tried(riddle: Riddle) -> str:
    if not riddle.parameters:
        return f"{riddle.builder} has no arguments."
    choices = (
        " with ".join(
            f"{name} from {check.ranges[name][0]} to {check.ranges[name][-1]}"
            if name in check.ranges
            else f"{name} = {default}"
            for name, default in riddle.parameters.items()
        )
        for check in riddle.checks
    )
    return f"The checks of {riddle.id} use {'; '.join(dict.fromkeys(choices))}."
