"""Rewrite a circuit with as few neurons as simple identities allow, so that Z3 has few cases.

    kink(z)     = leak * z + (1 - leak) * relu(z)
    relu(z)     = z + relu(-z)
    relu(c * z) = c * relu(z)    for c > 0

These bring each kink to one form, so that twins merge: `relu(a) - relu(-a)` becomes `a`. A kink
that stays on one side within the region goes too. The function there is exactly the same.
"""

from collections.abc import Sequence
from fractions import Fraction

from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.neuron import Neuron
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_STEPS_PER_SUM = 12
_MOST_BRANCHES = 32
_NEGLIGIBLE = Fraction(1, 2**20)
_ZERO = Affine({})


class PlainCircuit:
    """The rewritten `circuit`, for the region of some goals. For one goal, its bounds are tight."""

    def __init__(self, scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget) -> None:
        original, self._budget = scaled.circuit, budget
        self._cost, self._first = product_cost(scaled.bits, scaled.bits), original.first_neuron
        self._walls = [wall.form for wall in goals[0].where] if len(goals) == 1 else None
        self._ranges = _input_ranges(goals)
        self._bounded = len(self._ranges) == self._first
        self._neurons: dict[Neuron, int] = {}
        self._meaning = {index: variable(index) for index in range(self._first)}
        for index in scaled.units:
            neuron = original.neuron(index)
            z, leak = self._rewritten(neuron.z), Fraction(neuron.leak)
            if neuron.is_step:
                self._meaning[index] = self._added(Neuron(z, 0, neuron.activation), Fraction(1))
            else:
                self._meaning[index] = z * leak + self._relu(z) * (1 - leak)
        head = self._rewritten(original.head)
        self.circuit = Circuit(original.inputs, tuple(self._neurons), (head,))

    def highest(self, form: Affine) -> Fraction | None:
        """An upper bound on the region, or None if that has no ends.

        Neurons are taken out from the last to the first. With a positive weight, a ReLU is the
        larger of 0 and its sum, so both are followed. With a negative one, it can be left out.
        """
        if not self._bounded:
            return None
        if self._walls is None:
            return self._on_box(form)
        forms, small = {form}, _NEGLIGIBLE * (self._on_box(form) + self._on_box(-form))
        for neuron, index in reversed(self._neurons.items()):
            for before in [before for before in forms if index in before.terms]:
                self._spend(2 * len(before.terms) + len(neuron.z.terms))
                weight = before.coefficient(index)
                rest, most = before - weight * variable(index), weight * self._ranges[index][1]
                forms.remove(before)
                if neuron.is_step or most <= small or len(forms) >= _MOST_BRANCHES:
                    forms.add(rest + max(most, Fraction(0)))
                else:
                    forms |= {rest, rest + weight * neuron.z}
        return max(map(self._within_walls, forms))

    def _within_walls(self, form: Affine) -> Fraction:
        """Adding a wall, which is at least 0, can only raise a form. It may cancel terms."""
        raised = form
        for wall in self._walls or ():
            weights = [(raised.terms.get(i, 0), w) for i, w in wall.terms.items() if i]
            if all(own * weight < 0 for own, weight in weights):
                self._spend(len(raised.terms))
                share = min(Fraction(-own, weight) for own, weight in weights)
                raised += wall * (share * wall.scale / raised.scale)
        return min(self._on_box(form), self._on_box(raised))

    def _on_box(self, form: Affine) -> Fraction:
        self._spend(6 * len(form.terms))
        total = sum(weight * self._ranges[i][weight > 0] for i, weight in form.terms.items())
        return Fraction(total, form.scale)

    def _relu(self, z: Affine) -> Affine:
        if not z.weights:
            return ONE * max(z.coefficient(0), Fraction(0))
        lead = z.coefficient(min(z.terms.keys() - {0}))
        unit = z * (1 / lead)
        above, below = self.highest(unit), self.highest(-unit)
        if above is not None and below is not None and below < above:  # keep the smaller side
            unit, lead, above = -unit, -lead, below
        bent = _ZERO if above is not None and above <= 0 else self._added(Neuron(unit), above)
        return bent * lead if lead > 0 else z - bent * lead

    def _added(self, neuron: Neuron, highest: Fraction | None) -> Affine:
        index = self._neurons.setdefault(neuron, self._first + len(self._neurons))
        if highest is not None:
            self._ranges[index] = (Fraction(0), highest)
        return variable(index)

    def _rewritten(self, form: Affine) -> Affine:
        self._spend(sum(10 + len(self._meaning[index].terms) for index in form.terms))
        return combine((form.coefficient(index), self._meaning[index]) for index in form.terms)

    def _spend(self, terms: int) -> None:
        self._budget.spend(_STEPS_PER_SUM + terms * self._cost / 3)


def _input_ranges(goals: Sequence[Goal]) -> dict[int, tuple[Fraction, Fraction]]:
    ranges = {0: (Fraction(1), Fraction(1))}
    for index, spans in enumerate(zip(*(goal.box for goal in goals), strict=True), 1):
        ends = [end for span in spans for end in (span.low, span.high) if end is not None]
        if len(ends) == 2 * len(spans):
            ranges[index] = min(ends), max(ends)
    return ranges
