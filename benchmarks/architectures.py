"""Time the proofs of the library's fixed architectures, each in a new process.

A "dense" answer is the solution with a little noise on every number, so that no weight is 0.
"""

import runpy
import subprocess
import sys
import time

import msgspec
import numpy as np
import psutil

from relu_riddles.catalogue.pack import Offer, bundled_pack
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.traces import graph_of
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.blueprint import Tensors
from relu_riddles.model.check import claim_for
from relu_riddles.model.graph import Weights
from relu_riddles.model.settings import Limits

_NOISE = 1e-6


def answers(offer: Offer) -> dict[str, Weights]:
    from relu_riddles.sandbox.child.numbers import numbers_of  # it imports torch

    riddle, draw = offer.riddle, np.random.default_rng(0).standard_normal
    builder = runpy.run_path(str(offer.home.solutions / riddle.filename))[riddle.builder]
    right = numbers_of(builder(), Tensors(graph_of(riddle).tensors))

    def noisy(size: float) -> Weights:
        return {n: np.float32(x + size * draw(len(x))).tolist() for n, x in right.items()}

    return {"solution": right, "dense": noisy(_NOISE), "wrong": noisy(30)}


def decide(name: str) -> None:
    """Judge the numbers on standard input by all checks, with the targets' tables still to make."""
    riddle = bundled_pack().riddle(name)
    weights = msgspec.json.decode(sys.stdin.buffer.read(), type=Weights)
    start = time.process_time()
    network, cap = Filled(graph_of(riddle), weights), Limits().proof_steps
    verdicts = [judge(network, claim_for(check.claim, {}), cap) for check in riddle.checks]
    seconds = time.process_time() - start
    print(f"{verdicts[0].evidence}, {seconds:.2f} s, {_peak_memory() / 1e6:.0f} MB", end="")


def _peak_memory() -> int:
    if sys.platform != "linux":
        return psutil.Process().memory_info().rss
    with open("/proc/self/status") as status:
        return 1024 * next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


def main() -> None:
    print("| riddle | solution | dense | wrong |\n|---|---|---|---|")
    for offer in bundled_pack().on_offer:
        if offer.riddle.is_fixed:
            command = [sys.executable, __file__, offer.riddle.id]
            cells = (
                subprocess.check_output(command, input=msgspec.json.encode(weights)).decode()
                for weights in answers(offer).values()
            )
            print(f"| `{offer.riddle.id}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    decide(sys.argv[1]) if sys.argv[1:] else main()
