"""Call a builder and capture what it returns."""

import copy
import inspect
import random
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np
import torch
from torch import nn

from relu_riddles.capture import locations
from relu_riddles.capture.module import capture
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child.diagnosis import not_a_module
from relu_riddles.sandbox.protocol import NetworkReply, Request

_trained = False


def watch_torch() -> None:
    """From now on, note where each layer is made and whether any gradient is taken."""

    def note_place(layer: nn.Module, *_: object) -> None:
        vars(layer)[locations.BUILT_AT] = locations.here()

    def note_training(*_: object) -> None:
        global _trained
        _trained = True

    _before(nn.Module, "__init__", note_place)
    _before(torch.autograd, "backward", note_training)
    _before(torch.autograd, "grad", note_training)


def _before(owner: object, name: str, note: Callable[..., None]) -> None:
    original = getattr(owner, name)

    @wraps(original)
    def noting(*args: Any, **kwargs: Any) -> Any:
        note(*args)
        return original(*args, **kwargs)

    setattr(owner, name, noting)


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


def generators_state() -> object:
    numpy_state: Any = np.random.get_state()
    return random.getstate(), numpy_state[2:], torch.get_rng_state().tolist()


def build(
    builder: Callable[..., object],
    request: Request,
    defaults: Mapping[str, int],
    limits: Limits,
) -> NetworkReply:
    positional, named = _arguments_for(builder, request.arguments, defaults)
    seed_everything(request.seed)
    module = builder(*positional, **named)
    if not isinstance(module, nn.Module):
        raise not_a_module(module)
    if request.transpose:
        module = _transposed(module)
    circuit, outputs = capture(module, request.blueprint, request.points, limits, request.thorough)
    parameters = module.named_parameters() if request.fingerprint else ()
    sums = {name: repr(float(values.detach().sum())) for name, values in parameters}
    return NetworkReply(circuit, outputs, _trained, fingerprints=sums)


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
                f"Your builder has no parameter `{name}`.",
                "Give it the parameters that the stub had, and use them.",
                "ignored argument",
            )
    return positional, named


def _could_stand_for(parameter: inspect.Parameter, default: int) -> bool:
    """Whether this may be our parameter, renamed. One like `verbose=False` is not."""
    own = parameter.default
    return own is parameter.empty or (type(own) in (int, float) and own == default)


def _transposed(module: nn.Module) -> nn.Module:
    """A copy with each square weight transposed, as that slip raises no error."""
    module = copy.deepcopy(module)
    for layer in module.modules():
        if isinstance(layer, nn.Linear) and layer.in_features == layer.out_features:
            layer.weight.data = layer.weight.data.T
    return module
