"""A gate opens where all neurons that it reads give 0. Those are linear equations."""

import torch

from relu_riddles import given

STUDENT = "sample"


def build_needle() -> tuple[str, list[int]]:
    weights = {name: t.double() for name, t in given("needle", STUDENT).state_dict().items()}
    points = []
    for gate in weights["2.weight"][weights["2.bias"] > 0]:
        read = gate < 0
        solved = torch.linalg.lstsq(weights["0.weight"][read], -weights["0.bias"][read, None])
        points.append([round(x) for x in solved.solution[:, 0].tolist()])
    return STUDENT, next(point for point in points if all(0 <= x <= 999 for x in point))
