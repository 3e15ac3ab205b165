"""Call a builder with the riddle's arguments, whatever it has named its parameters."""

import inspect
from collections.abc import Callable, Mapping

from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.common.text import kind_of
from relu_riddles.model.findings import Refusal


def call_builder(
    builder: Callable[..., object], arguments: Mapping[str, int], defaults: Mapping[str, int]
) -> object:
    positional, named = _arguments_for(builder, arguments, defaults)
    try:
        result = builder(*positional, **named)
    except (TypeError, AttributeError) as error:
        raise _expects_the_input(builder, positional, named) or error from None
    if not isinstance(result, nn.Module) and (
        slip := _expects_the_input(builder, positional, named)
    ):
        raise slip
    return result


def module_from(
    builder: Callable[..., object], arguments: Mapping[str, int], defaults: Mapping[str, int]
) -> nn.Module:
    if not isinstance(result := call_builder(builder, arguments, defaults), nn.Module):
        raise _not_a_module(builder, result)
    return result


def _not_a_module(builder: object, result: object) -> Refusal:
    if result is None:
        what, advice = "nothing (None)", "End the builder with `return model`."
    elif type(result).__name__ == "_IncompatibleKeys":
        what = "the result of load_state_dict"
        advice = "Call model.load_state_dict(...) on a line of its own, then `return model`."
    elif isinstance(result, type) and issubclass(result, nn.Module):
        what, advice = "a class", f"Create an object of the class: `return {result.__name__}()`."
    elif isinstance(result, Tensor):
        what, advice = "a tensor", "Return the network itself. The grader gives it its inputs."
    else:
        what = kind_of(result)
        advice = "Use nn.Sequential(...), or subclass nn.Module and compute in its `forward`."
    cause = f"{_place(builder)}: your builder returned {what}, not a torch.nn.Module."
    return Refusal(cause, advice, "no module")


def _place(builder: object) -> str:
    return locations.of_function(builder) or "Your code"


def _expects_the_input(
    builder: Callable[..., object], positional: list[int], named: dict[str, int]
) -> Refusal | None:
    """The refusal of a builder that was written as if it were the network."""
    parameters = list(inspect.signature(builder).parameters.values())[len(positional) :]
    slots = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    unknown = [
        p.name for p in slots if p.default is p.empty and (p.name not in named or p.name == "x")
    ]
    if not unknown:
        return None
    return Refusal(
        f"{_place(builder)}: your builder takes `{unknown[0]}`, but "
        "the grader gives a builder only the parameters of the stub, and never an input.",
        "The builder makes the network and returns it. The input goes to the network's own "
        "`forward(self, x)`.",
        "builder takes the input",
    )


def _arguments_for(
    builder: Callable[..., object], arguments: Mapping[str, int], defaults: Mapping[str, int]
) -> tuple[list[int], dict[str, int]]:
    """Fit the arguments to a builder, which may rename a parameter or leave one out."""
    parameters = inspect.signature(builder).parameters.values()
    slots = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    by_name = {p.name for p in slots if p.kind is not p.POSITIONAL_ONLY}
    if not by_name >= arguments.keys() and any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return list(arguments.values()), {}
    positional, named = [], {}
    for index, (name, value) in enumerate(arguments.items()):
        slot = slots[index] if index < len(slots) else None
        if name in by_name:
            named[name] = value
        elif slot and slot.kind is slot.POSITIONAL_ONLY:
            positional.append(value)
        elif slot and slot.name not in arguments and _could_stand_for(slot, defaults[name]):
            named[slot.name] = value
        elif any(p.kind is p.VAR_KEYWORD for p in parameters):
            named[name] = value
        elif value != defaults[name]:
            raise Refusal(
                f"{_place(builder)}: your builder has no parameter `{name}`.",
                "Give it the parameters that the stub had, and use them.",
                "ignored argument",
            )
    return positional, named


def _could_stand_for(parameter: inspect.Parameter, default: int) -> bool:
    """Whether this may be our parameter, renamed. One like `verbose=False` is not."""
    own = parameter.default
    return own is parameter.empty or (type(own) in (int, float) and own == default)
