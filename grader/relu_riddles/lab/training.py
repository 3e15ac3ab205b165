"""Seeded gradient descent on a riddle, judged by the same rules as a student's answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import isinf

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.text import counted
from relu_riddles.lab.experiment import Experiment, Snapshot, TrainingRun, is_stuck
from relu_riddles.lab.formula import read_back
from relu_riddles.lab.model import Perceptron
from relu_riddles.lab.stuck import why_stuck
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Claim
from relu_riddles.model.riddle import Riddle, Training
from relu_riddles.model.settings import Settings
from relu_riddles.proof import points
from relu_riddles.student.live import check_live, live_config

_SNAPSHOTS = 80
_SIZES = (100, 10_000, 1_000_000)


def run_experiment(
    pack: Pack, riddle: Riddle, plan: Training, progress: Callable[[float], object]
) -> Experiment:
    """Train from each seed, and judge the results. `progress` is told the share that is done."""
    count = plan.seeds
    inputs, targets = _data(riddle.basic_claim, plan.samples)
    mean = targets.mean().expand_as(targets)
    flat = float(_loss(mean.logit() if plan.sigmoid else mean, targets, plan))
    # A trained network is one network, so only rules about the default arguments apply to it.
    fixed = tuple(riddle.check_id(check) for check in riddle.checks if not check.ranges)
    config = replace(live_config(riddle, pack, Settings()), only=fixed or (riddle.id,))

    def run(seed: int) -> TrainingRun:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            model = Perceptron(
                len(riddle.input_names()), plan.hidden, plan.skips, plan.sigmoid
            ).float()
        history = _descend(model, plan, inputs, targets, lambda s: progress((seed + s) / count))
        report = check_live(lambda **_: model, riddle, config)
        if (exhibit := report.attempts[riddle.id].basic) is None:
            return TrainingRun(seed, history, None, report, {})
        circuit = exhibit.circuit
        formula, reach = read_back(circuit, riddle), _reach(circuit, riddle)
        why = why_stuck(circuit, np.array(inputs.tolist())) * is_stuck(history[-1].loss, flat)
        return TrainingRun(seed, history, formula, report, reach, why)

    runs = [run(seed) for seed in range(count)]
    return Experiment(riddle, _setup(plan, len(inputs)), plan.lesson, flat, runs)


def _data(claim: Claim, samples: int | None) -> tuple[Tensor, Tensor]:
    domain = np.unique(points.spread(claim), axis=0)
    rows = []
    for point in np.random.default_rng(0).permutation(domain)[:samples]:
        exact = points.exactly(point)
        if piece := next((piece for piece in claim.pieces if piece.holds(exact)), None):
            rows.append([*point, float(piece.target.at(exact))])
    table = torch.tensor(rows, dtype=torch.float32)
    return table[:, :-1], table[:, -1]


def _loss(head: Tensor, targets: Tensor, plan: Training) -> Tensor:
    loss = functional.binary_cross_entropy_with_logits if plan.sigmoid else functional.mse_loss
    return loss(head, targets)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Use one thread. On networks this small, more would only wait for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@_one_thread()
def _descend(
    model: Perceptron,
    plan: Training,
    inputs: Tensor,
    targets: Tensor,
    progress: Callable[[float], object],
) -> list[Snapshot]:
    # With Adam's usual long memory, the large first errors would slow all later updates of a fit.
    memory = 0.999 if plan.sigmoid else 0.9
    fused = torch.__version__ >= "2.4"  # faster, but earlier versions have it only for GPUs
    optimizer = torch.optim.Adam(model.parameters(), plan.rate, (0.9, memory), fused=fused)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, plan.steps)
    history = []
    for update in range(plan.steps + 1):
        with torch.enable_grad():
            loss = _loss(model.head(inputs), targets, plan)
        if update % max(1, plan.steps // _SNAPSHOTS) == 0 or update == plan.steps:
            history.append(_snapshot(model, update, float(loss.detach())))
            progress(update / plan.steps)
        if update < plan.steps:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if not plan.sigmoid:  # a sigmoid has no best weights to settle on
                schedule.step()
    return history


def _snapshot(model: Perceptron, updates: int, loss: float) -> Snapshot:
    if not model.sigmoid or model.hidden or model.output.in_features > 1:
        return Snapshot(updates, loss)
    weight, bias = model.output.weight.item(), model.output.bias.item()
    return Snapshot(updates, loss, abs(weight), -bias / weight if weight else None)


def _reach(circuit: Circuit, riddle: Riddle) -> dict[int, float]:
    """The worst error at each size of input, if the riddle has a rule for the whole space."""
    for claim in (check.claim(**riddle.parameters) for check in riddle.checks):
        spans = (span for piece in claim.pieces for span in piece.box)
        if all(isinf(end) for span in spans for end in points.ends(span)):
            cube = np.random.default_rng(0).uniform(-1, 1, (10_000, circuit.inputs))
            return {size: _worst_error(circuit, claim, cube * size) for size in _SIZES}
    return {}


def _worst_error(circuit: Circuit, claim: Claim, inputs: Floats) -> float:
    parts = ((piece, points.inside(piece, inputs)) for piece in claim.pieces)
    return max(
        float(abs(circuit(x) - points.targets(piece, x)).max(initial=0)) for piece, x in parts
    )


def _setup(plan: Training, examples: int) -> str:
    parts = []
    if plan.hidden:
        layers = f" in {len(plan.hidden)} layers" if len(plan.hidden) > 1 else ""
        parts.append(counted(sum(plan.hidden), "ReLU") + layers)
    parts += ["1 sigmoid"] * plan.sigmoid + ["skip connections"] * plan.skips
    loss = "cross-entropy" if plan.sigmoid else "mean squared error"
    return (
        f"Each run has {' and '.join(parts) or 'a linear map'}. It starts from random weights, "
        "and is trained on "
        f"{counted(examples, 'example')}: {plan.steps:,} steps of Adam on the {loss}."
    )
