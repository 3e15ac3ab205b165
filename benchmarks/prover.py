"""Time the prover, beside Z3, on networks that are captured from torch."""

import runpy
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import pairwise, product

import noisy_folds
import torch
from sample_class import student
from torch import nn

from relu_riddles.capture.module import capture
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.pack import bundled_pack
from relu_riddles.model.settings import Limits
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import smt
from relu_riddles.proof.verdict import judge

PACK, LIMITS = bundled_pack(), Limits()


def circuit_of(module: nn.Module, inputs: int) -> Circuit:
    return capture(module, Blueprint(inputs), [[0.0] * inputs] * 2, LIMITS)[0]


def seconds(work: Callable[[], bool], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        if not work():
            sys.exit("A wrong verdict")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def parity(kind: str, number: int, n: int) -> None:
    names: dict[str, Callable[[int], nn.Module]] = {}
    exec(student(number).sources["is_even"], names)
    module = names["build_is_even"](n)
    circuit = circuit_of(module.double() if n > 24 else module, 1)
    claim = PACK.riddle("is_even").checks[0].claim(n=n, start=0)
    ours = seconds(lambda: judge(circuit, claim, LIMITS.proof_steps).evidence == "proved", 9)
    line = f"parity, {kind}, n = {n}: {1000 * ours:.1f} ms"
    if n <= 12:
        wanted = goals(claim.pieces[0], claim.tolerance, None, True)
        z3 = seconds(lambda: not smt.solve(circuit, wanted, StepBudget(10**15)), 1)
        line += f"; Z3: {1000 * z3:,.0f} ms"
    print(line)


def noisy_parity(style: str, dtype: torch.dtype) -> None:
    """Rounding makes some of these wrong. Each counterexample has been confirmed exactly."""
    verdicts, slowest = Counter(), 0.0
    for scale, n in product(noisy_folds.SCALES.values(), range(15, 25)):
        circuit = circuit_of(noisy_folds.STYLES[style](n, scale, dtype), 1)
        evidence, time_taken = timed(circuit, PACK.riddle("is_even").checks[0].claim(n=n, start=0))
        verdicts[evidence] += 1
        slowest = max(slowest, time_taken)
    print(f"noisy folds, {style}, {dtype}, n = 15 to 24: {dict(verdicts)}, at most {slowest:.2f} s")


def timed(circuit: Circuit, claim: Claim) -> tuple[str, float]:
    start = time.perf_counter()
    return judge(circuit, claim, LIMITS.proof_steps).evidence, time.perf_counter() - start


def trained_mlp(inputs: torch.Tensor, targets: torch.Tensor, widths: list[int]) -> nn.Module:
    torch.manual_seed(0)
    sizes = pairwise([inputs.shape[1], *widths])
    hidden = [layer for pair in sizes for layer in (nn.Linear(*pair), nn.ReLU())]
    model = nn.Sequential(*hidden, nn.Linear(widths[-1], 1))
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 2000)
    for _ in range(2000):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(inputs)[:, 0], targets).backward()
        optimizer.step()
        schedule.step()
    return model


class Ensemble(nn.Module):
    """A right answer with a little of another network. A proof has to visit all of its pieces."""

    def __init__(self, right: nn.Module, other: nn.Module) -> None:
        super().__init__()
        self.right, self.other = right, other

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.right(x) + 1e-6 * self.other(x)[:, 0]


def all_verdicts(name: str, riddle_id: str, module: nn.Module) -> None:
    riddle = PACK.riddle(riddle_id)
    circuit = circuit_of(module, len(riddle.input_names()))
    found = {
        check.name: timed(circuit, check.claim(**riddle.parameters))
        for check in riddle.checks
        if check.budget is None
    }
    verdicts = (f"{check} {evidence} in {took:.2f} s" for check, (evidence, took) in found.items())
    print(f"{name}, {riddle_id}: {', '.join(verdicts)}")


if __name__ == "__main__":
    for size in (12, 24, 52):
        parity("n neurons", 0, size)
    parity("2n + 3 neurons", 1, 24)
    for style, dtype in product(noisy_folds.STYLES, (torch.float32, torch.float64)):
        noisy_parity(style, dtype)
    line = torch.arange(-20.0, 40)
    pairs = 120 * torch.rand(2000, 2, generator=torch.manual_seed(0)) - 60
    right_min = runpy.run_path(str(PACK.solutions / "min.py"))["build_min"]()
    for widths in ([256], [64, 64]):
        shape = "×".join(map(str, widths))
        step = trained_mlp(line[:, None], (line < 10).float(), widths)
        all_verdicts(f"trained {shape}", "less_than", step)
        smaller = trained_mlp(pairs, pairs.min(dim=1).values, widths)
        all_verdicts(f"trained {shape}", "min", smaller)
        all_verdicts(f"ensemble with {shape}", "min", Ensemble(right_min, smaller))
