"""Call a builder and capture what it returns."""

import random
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch
from msgspec.structs import replace

from relu_riddles.capture.module import capture
from relu_riddles.model.settings import Limits
from relu_riddles.model.trial import Observations
from relu_riddles.model.variants import ids_asked
from relu_riddles.sandbox.child import pairs
from relu_riddles.sandbox.child.arguments import call_builder, module_from
from relu_riddles.sandbox.child.numbers import numbers_of
from relu_riddles.sandbox.child.trials import TrialRun
from relu_riddles.sandbox.child.watching import called_at
from relu_riddles.sandbox.protocol import NO_CIRCUIT, NetworkReply, Request


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


def build(
    builder: Callable[..., object],
    request: Request,
    defaults: Mapping[str, int],
    limits: Limits,
) -> NetworkReply:
    seed_everything(request.seed)
    if tensors := request.blueprint.tensors:
        weights = numbers_of(call_builder(builder, request.arguments, defaults), tensors)
        seen = Observations(trained="training" in called_at)
        return NetworkReply(NO_CIRCUIT, [], seen, weights=weights)
    if request.blueprint.answer:
        student, answer = pairs.unpacked(builder())
        if request.blueprint.answer == "point":
            reply = NetworkReply(pairs.as_circuit(answer, request.blueprint.inputs), [])
        else:
            alone = replace(request, blueprint=replace(request.blueprint, answer=None))
            reply = build(lambda: answer, alone, defaults, limits)
        return replace(reply, student=student, ids_asked=sorted(ids_asked)[:4])
    trial = TrialRun(request, builder, partial(module_from, builder, request.arguments, defaults))
    with trial.module() as module:
        captured = capture(module, request.blueprint, request.points, limits, request.thorough)
        seen = trial.observe(module, captured.dtype)
    return NetworkReply(captured.circuit, captured.outputs, seen)
