"""Time the prover, beside Z3, on networks that are captured from torch."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from sample_class import student
from torch import nn

from relu_riddles.capture.module import capture
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.pack import bundled_pack
from relu_riddles.model.settings import Limits
from relu_riddles.proof import smt
from relu_riddles.proof.goals import goals
from relu_riddles.proof.verdict import judge

PACK, LIMITS = bundled_pack(), Limits()


def circuit_of(module: nn.Module, inputs: int) -> Circuit:
    return capture(module, inputs, [[0.0] * inputs] * 2, LIMITS)[0]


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
        wanted = goals(claim.cases[0], claim.tolerance, None, True)
        line += f"; Z3: {1000 * seconds(lambda: not smt.find_miss(circuit, wanted, 0), 1):,.0f} ms"
    print(line)


def trained_mlp(inputs: torch.Tensor, targets: torch.Tensor) -> nn.Module:
    torch.manual_seed(0)
    hidden = [nn.Linear(inputs.shape[1], 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()]
    model = nn.Sequential(*hidden, nn.Linear(64, 1))
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 2000)
    for _ in range(2000):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(inputs)[:, 0], targets).backward()
        optimizer.step()
        schedule.step()
    return model


def all_verdicts(riddle_id: str, inputs: torch.Tensor, targets: torch.Tensor) -> None:
    riddle = PACK.riddle(riddle_id)
    circuit = circuit_of(trained_mlp(inputs, targets), inputs.shape[1])
    claims = {c.claim(**riddle.parameters): c.name for c in riddle.checks if c.budget is None}
    start = time.perf_counter()
    found = [
        f"{name} {judge(circuit, c, LIMITS.proof_steps).evidence}" for c, name in claims.items()
    ]
    print(
        f"trained 64×64 MLP, {riddle_id}: {time.perf_counter() - start:.2f} s ({', '.join(found)})"
    )


if __name__ == "__main__":
    for size in (12, 24, 52):
        parity("n neurons", 0, size)
    parity("2n + 3 neurons", 1, 24)
    line, pairs = (
        torch.arange(-20.0, 40),
        120 * torch.rand(2000, 2, generator=torch.manual_seed(0)) - 60,
    )
    all_verdicts("less_than", line[:, None], (line < 10).float())
    all_verdicts("min", pairs, pairs.min(dim=1).values)
