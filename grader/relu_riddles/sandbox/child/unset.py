"""Find the weights that still hold the random numbers with which their layer was made."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

import torch
from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.capture.calling import Forward
from relu_riddles.sandbox.child.watching import DRAWN

_NAMED = 3


@torch.no_grad()
def unset_weights(forward: Forward, batch: Tensor) -> str:
    """Sentences on those that change the output for this batch, or ""."""
    layers = dict.fromkeys([*forward.module.modules(), *locations.recent_layers])
    sentences: list[str] = []
    with suppress(Exception):
        for layer in layers:
            if isinstance(layer, nn.Linear) and len(sentences) < _NAMED:
                sentences += _of_layer(layer, forward, batch)
    return " ".join(dict.fromkeys(sentences))


def _of_layer(layer: nn.Linear, forward: Forward, batch: Tensor) -> Iterator[str]:
    unset = {
        name: "the" if mask.all() else "a part of the"
        for name, mask in _as_drawn(layer).items()
        if _matters(getattr(layer, name), mask, forward, batch)
    }
    if not unset:
        return
    place, parts = (
        locations.of_layer(layer),
        " and ".join(f"{unset[name]} {name}" for name in unset),
    )
    verbs = "was never set, and is" if len(unset) == 1 else "were never set, and are"
    sizes = f"{layer.in_features}, {layer.out_features}"
    yield f"{place}: {parts} of this nn.Linear({sizes}) {verbs} still random."
    for name in unset:
        own = {*vars(layer), *dict(layer.named_parameters())} - {name}
        for other in get_close_matches(name, own, 1, 0.7):
            yield f"You set its `{other}`, but the layer reads `{name}`."
    for twin in locations.recent_layers:
        is_alike = (locations.of_layer(twin), repr(twin)) == (place, repr(layer))
        if is_alike and isinstance(twin, nn.Linear) and unset.keys().isdisjoint(_as_drawn(twin)):
            yield "That line has made more than one such layer, and you set another one."


def _as_drawn(layer: nn.Linear) -> dict[str, Tensor]:
    """For the weight and the bias, which of their numbers have not changed, if any."""
    found = {}
    for name, drawn in vars(layer).get(DRAWN, {}).items():
        values = getattr(layer, name)
        if values is not None and values.shape == drawn.shape:
            found[name] = (values == drawn) & (drawn != 0)
    return {name: mask for name, mask in found.items() if mask.any()}


def _matters(values: Tensor, unset: Tensor, forward: Forward, batch: Tensor) -> bool:
    def outputs(change: float) -> list[object]:
        values.data = kept + change * unset
        return [part.tolist() for part in forward.shaped(forward(batch.clone()), len(batch))]

    kept = values.data
    try:
        return not outputs(0) == outputs(100) == outputs(-100)
    finally:
        values.data = kept
