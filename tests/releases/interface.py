"""List the public interface of the installed package. As a script, it prints the list as JSON."""

import inspect
import json

import click

import relu_riddles
from relu_riddles import authoring
from relu_riddles.cli import main
from relu_riddles.course import hook


def commands(command=main, name="riddles"):
    """For each command, its flags and arguments, with how many values each takes."""
    found = {name: {}}
    for parameter in command.params:
        is_option = isinstance(parameter, click.Option)
        position = sum(key.startswith("argument") for key in found[name])
        for key in parameter.opts if is_option else [f"argument {position}"]:
            values = 0 if is_option and parameter.is_flag else parameter.nargs
            found[name][key] = {"values": values, "required": parameter.required}
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def is_required(parameter):
    return parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD


def functions():
    """For each public function and class, its parameters in order."""
    public = {f"relu_riddles.{name}": getattr(relu_riddles, name) for name in relu_riddles.__all__}
    public |= {f"authoring.{name}": getattr(authoring, name) for name in authoring.__all__}
    public["hook.install"] = hook.install
    return {
        name: [
            {"name": p.name, "kind": p.kind.name, "required": is_required(p)}
            for p in inspect.signature(function).parameters.values()
        ]
        for name, function in public.items()
        if callable(function)
    }


if __name__ == "__main__":
    print(json.dumps({"commands": commands(), "functions": functions()}))
