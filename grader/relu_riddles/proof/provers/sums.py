"""Decide goals on a grid of integers one input at a time, and merge equal partial sums.

All that follows an input is a function of the partial sums of the neurons, margins and walls that
are still open, and of the phase. So points that agree in those stand for each other. A network that
treats its 20 bits alike has at most 21 such states, where the grid has a million points.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import add

from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers.stretches import labels_of
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_EFFORT_PER_STATE = 4


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    return next(filter(None, (_miss(scaled, goal, effort) for goal in goals)), None)


def _miss(scaled: ScaledCircuit, goal: Goal, effort: Effort) -> Point | None:
    axes, (fanouts, scales) = goal.axes, scaled.fanouts(goal)
    labels, cost = labels_of(goal, scales), product_cost(scaled.bits, scaled.bits)
    # The rows: the phase and the walls, then the neurons, then the two margins.
    front = [goal.phase, *(wall.form for wall in goal.where)]
    row_of = {index: row for row, index in enumerate(scaled.neurons, len(front))}
    last_input = {index: index for index in range(len(axes) + 1)}
    for index, neuron in scaled.neurons.items():
        last_input[index] = max(map(last_input.__getitem__, neuron.terms), default=0)

    rows = len(front) + len(row_of) + 2
    states: dict[tuple[int, ...], tuple[int, ...]] = {(0,) * rows: ()}  # each with a point
    for position, axis in enumerate([range(1, 2), *axes]):
        ready = [index for index in scaled.neurons if last_input[index] == position]
        work = rows + sum(3 + len(fanouts[index]) for index in ready)
        count = min(2**62, axis.stop - axis.start) * len(states)
        effort.spend(count * (_EFFORT_PER_STATE + cost * work / 3))
        column = [form.terms.get(position, 0) for form in front] + [0] * (rows - len(front))
        for row, weight in fanouts[position]:
            column[row] = weight
        earlier, states = states, {}
        for value in axis:
            shift = [value * weight for weight in column]
            for state, point in earlier.items():
                sums = list(map(add, state, shift))
                sums[0] %= len(labels)
                for index in ready:
                    output = scaled.neurons[index].output(sums[row_of[index]])
                    sums[row_of[index]] = 0
                    for row, weight in fanouts[index] if output else ():
                        sums[row] += weight * output
                states.setdefault(tuple(sums), (*point, value))

    for state, point in states.items():
        inside = all(
            value >= wall.strict for wall, value in zip(goal.where, state[1:], strict=False)
        )
        if inside and any(x < least for x, least in zip(state[-2:], labels[state[0]], strict=True)):
            return tuple(map(Fraction, point[1:]))
    return None
