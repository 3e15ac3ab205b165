"""Time the prover, beside Z3, on networks that are captured from torch."""

import runpy
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise, product

import drifting_cells
import noisy_folds
import torch
import tournaments
from sample_class import student
from torch import nn

from relu_riddles.capture.module import capture
from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.settings import Limits
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import smt
from relu_riddles.proof.verdict import judge

PACK, LIMITS = bundled_pack(), Limits()
LIBRARY = PACK.choose(["max_of_many", "add_bits", "multiple_of_three"])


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
        z3 = seconds(lambda: not smt.solve(circuit, wanted, Effort(10**15)), 1)
        line += f"; Z3: {1000 * z3:,.0f} ms"
    print(line)


def family(name: str, cases: Iterable[tuple[Circuit, Claim]]) -> None:
    """Noise makes some of these wrong. Each counterexample has been confirmed exactly."""
    verdicts, times = zip(*(timed(circuit, claim) for circuit, claim in cases), strict=True)
    print(f"{name}: {dict(Counter(verdicts))}, at most {max(times):.2f} s")


def timed(circuit: Circuit, claim: Claim) -> tuple[str, float]:
    start = time.process_time()
    return judge(circuit, claim, LIMITS.proof_steps).evidence, time.process_time() - start


def fold(module: nn.Module, n: int) -> tuple[Circuit, Claim]:
    return circuit_of(module, 1), PACK.riddle("is_even").checks[0].claim(n=n, start=0)


def hard_folds() -> None:
    scales, f = noisy_folds.SCALES.values(), noisy_folds
    for (style, make), dtype in product(f.STYLES.items(), (torch.float32, torch.float64)):
        cases = (fold(make(n, scale, dtype), n) for scale, n in product(scales, range(15, 25)))
        family(f"noisy folds, {style}, {dtype}, n = 15 to 24", cases)
    ensembles = {
        "a fold and a bit extraction": lambda n, t: f.Mean(f.Skips(n, 0.1, t), f.Bits(n, 1, t)),
        "40 stacks": lambda n, t: f.Mean(*(f.stack(n, 0.7 + 0.013 * i, t) for i in range(40))),
        "80 neurons in each layer": lambda n, t: f.wide(n, 40, t),
    }
    for name, make in ensembles.items():
        sizes = product((20, 22, 24), (torch.float32, torch.float64))
        family(f"a mean of folds, {name}", (fold(make(n, dtype), n) for n, dtype in sizes))


def hard_maxima() -> None:
    claim, t = LIBRARY.riddle("max_of_many").checks[0].claim(k=16), tournaments
    noises = list(product((1e-7, 3e-6, 8e-6, 1.2e-5), (0, 1)))
    styles = {
        "noisy, with skips": [t.with_skips(noise, seed) for noise, seed in noises],
        "a noisy chain": [t.with_skips(noise / 2, seed, chain=True) for noise, seed in noises],
        "noisy, without skips": [
            t.without_skips(*own, width) for own in noises for width in (3, 4)
        ],
        "noisy plain layers": [t.dense(noise, 0) for noise in (1e-8, 1e-7, 1e-6, 2e-6, 1e-5)],
        "leaky": [t.leaky(leak, chain) for leak in (0.01, 0.1) for chain in (False, True)],
        "trained": [t.trained(width, seed) for width in (4, 8) for seed in (0, 1)],
    }
    for name, modules in styles.items():
        family(f"the largest of 16, {name}", ((circuit_of(own, 16), claim) for own in modules))


def hard_cells() -> None:
    def case(cell: drifting_cells.Cell) -> tuple[Circuit, Claim]:
        riddle = LIBRARY.riddle(cell.riddle)
        blueprint = riddle.blueprint({})
        circuit = capture(cell, blueprint, [[0.0] * blueprint.inputs] * 2, LIMITS)[0]
        return circuit, riddle.checks[0].claim()

    for make in drifting_cells.STYLES:
        rates = (0.3, 0.5, 0.9, 0.99, 0.9999)
        family(f"cells that decay, {make.__name__}", (case(make(rate)) for rate in rates))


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
    hard_folds()
    hard_maxima()
    hard_cells()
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
