"""Call a builder and capture what it returns."""

import random
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np
import torch
from torch import nn

from relu_riddles.capture import locations
from relu_riddles.capture.module import capture
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child import variants
from relu_riddles.sandbox.child.arguments import call_builder
from relu_riddles.sandbox.protocol import NetworkReply, Request, Variant

_STATE_HEAD = 32  # bytes: the seed, and how far torch has got in its block of numbers

_trained = False


def watch_torch() -> None:
    """From now on, note where each layer is made and whether any gradient is taken."""

    def note_place(layer: nn.Module, *_: object) -> None:
        vars(layer)[locations.BUILT_AT] = locations.here()
        locations.recent_layers.append(layer)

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


def forget_training() -> None:
    global _trained
    _trained = False


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


def generators_state() -> object:
    numpy_state: Any = np.random.get_state()
    return random.getstate(), numpy_state[2:], torch.get_rng_state()[:_STATE_HEAD].tolist()


def build(
    builder: Callable[..., object],
    request: Request,
    defaults: Mapping[str, int],
    limits: Limits,
) -> NetworkReply:
    seed_everything(request.seed)
    if request.variant is Variant.IN_FLOAT64:
        with variants.in_float64():
            module = call_builder(builder, request.arguments, defaults)
    else:
        module = call_builder(builder, request.arguments, defaults)
    if request.variant is Variant.TRANSPOSED:
        module = variants.transposed(module)
    circuit, outputs = capture(module, request.blueprint, request.points, limits, request.thorough)
    parameters = module.named_parameters() if request.fingerprint else ()
    sums = {name: repr(float(values.detach().sum())) for name, values in parameters}
    square = bool(variants.square_layers(module))
    return NetworkReply(circuit, outputs, _trained, has_square_weight=square, fingerprints=sums)
