"""Try capture on networks with known answers, where this version of torch has not been tried."""

from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor, nn
from torch.nn import functional

from relu_riddles.capture.module import capture
from relu_riddles.model.blueprint import Blueprint, Unit
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

TRIED_VERSIONS = ("2.2", "2.10", "2.13", "2.14")  # by `make test` and `make platforms`

_POINTS = [[3.0, -1.0], [-2.0, 5.0], [0.5, 0.25]]
_WEIGHTS = torch.tensor([[1.0, -1.0], [2.0, 0.5]])
_ALL_UNITS = Blueprint(2, units=tuple(Unit))

Forward = Callable[[Tensor], Tensor]


def _in_place(x: Tensor) -> Tensor:
    copy = torch.zeros(len(x), 3)
    copy[:, 1:] = x
    copy[:, 1].sub_(copy[:, 2]).relu_()
    return copy.sum(dim=1)


# Each with its number of neurons. Capture itself holds the outputs against torch's.
_NETWORKS: dict[str, tuple[Forward, int]] = {
    "a linear layer": (lambda x: functional.linear(x, _WEIGHTS, _WEIGHTS[0]).relu().sum(1), 2),
    "a sigmoid": (lambda x: torch.sigmoid(torch.cat([x, x.abs()], 1).mean(1, keepdim=True)), 3),
    "a clamp": (lambda x: (x @ _WEIGHTS.T)[:, 0].clamp(-1, 1) / 2, 2),
    "a write in place": (_in_place, 1),
    "steps": (lambda x: torch.where((x >= 0).sum(1) > 1, 2.0, -1.0), 3),
}
_ILLEGAL: dict[str, Forward] = {
    "a comparison": lambda x: torch.where(x[:, 0] > 99, 0, x[:, 0]),
    "`.item()`": lambda x: x[:, 0] + 0 * x[0, 0].item(),
    "`.tolist()`": lambda x: x[:, 0] + 0 * x.tolist()[0][0],
    "dropout": lambda x: functional.dropout(x[:, 0], 1e-9),
}


class _Module(nn.Module):
    def __init__(self, forward: Forward) -> None:
        super().__init__()
        self.forward = forward


def trouble_with_torch() -> str:
    """Why this version of torch cannot be used, or "" if it can."""
    if ".".join(torch.__version__.split(".")[:2]) in TRIED_VERSIONS or not (fault := _fault()):
        return ""
    return (
        f"relu-riddles cannot read networks with torch {torch.__version__}: it {fault}. "
        f'Install a version that it knows: pip install "torch=={TRIED_VERSIONS[-1]}.*"'
    )


def _fault() -> str:
    try:
        for name, (forward, neurons) in _NETWORKS.items():
            module = _Module(forward)
            circuits = [
                capture(module, _ALL_UNITS, _POINTS, Limits(), way)[0] for way in (False, True)
            ]
            if any(circuit.neuron_count != neurons for circuit in circuits):
                return f"miscounts {name}"
        for name, forward in _ILLEGAL.items():
            with suppress(Refusal):
                capture(_Module(forward), Blueprint(2), _POINTS, Limits())
                return f"lets {name} pass"
    except Exception as error:
        return f"fails on {name} ({type(error).__name__})"
    return ""
