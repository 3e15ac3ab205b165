"""The definition of a riddle. Stubs, statements, checks and pictures all come from it."""

import keyword
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from relu_riddles.model.blueprint import USUAL_UNITS, Blueprint, Unit
from relu_riddles.model.claim import Claim

if TYPE_CHECKING:  # they need numpy, which `init` and `hint` should not wait for
    from relu_riddles.model.circuit import Circuit
    from relu_riddles.model.shape import Shape

Arguments = Mapping[str, int]
Names = Sequence[str] | Callable[..., Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Check:
    """One rule, passed whole or not at all.

    `claim`, and a callable `budget` or `depth`, are called with all of the builder's arguments.
    The self-check tries `examples`; the hidden check also tries arguments drawn from `ranges`. The
    check is blocked while the one that it `needs` has not passed. A callable `advice` is given
    the failing network's `neurons`, `depth`, `has_skips` and `has_sigmoid`, as attributes.
    """

    name: str
    points: float
    rule: str
    claim: Callable[..., Claim]
    budget: int | Callable[..., int] | None = None
    ranges: Mapping[str, range] = field(default_factory=dict)
    examples: Sequence[Arguments] = ({},)
    needs: str | None = None
    advice: "str | Callable[[Shape], str]" = ""
    depth: int | Callable[..., int] | None = None
    skips: bool = True
    hints: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.examples or self.points < 0 or not self.name.isidentifier():
            raise ValueError(f"{self.name!r} needs a plain name, an example and points from 0 up")
        if not all(isinstance(values, range) and values for values in self.ranges.values()):
            raise TypeError(f"each of the ranges of {self.name} must be a range(...) with values")

    def neurons_allowed(self, arguments: Arguments) -> int | None:
        return self.budget(**arguments) if callable(self.budget) else self.budget

    def advice_on(self, shape: "Shape") -> str:
        return self.advice(shape) if callable(self.advice) else self.advice

    def depth_allowed(self, arguments: Arguments) -> int | None:
        return self.depth(**arguments) if callable(self.depth) else self.depth


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A wrong answer that is known by a claim which it does meet.

    It is looked for when one of `checks` fails, or any check if none is named.
    """

    name: str
    claim: Callable[..., Claim]
    advice: str
    checks: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Training:
    """How `riddles train` attacks a riddle: full-batch Adam on the first check's inputs.

    `samples` of them are drawn at random, or all are taken.
    """

    lesson: str
    hidden: Sequence[int] = ()
    skips: bool = False
    sigmoid: bool = False
    samples: int | None = None
    steps: int = 2000
    rate: float = 0.02
    seeds: int = 1
    spoils: bool = True


@dataclass(frozen=True, kw_only=True)
class Riddle:
    """A riddle. `parameters` maps the builder's to their defaults. The first check is basic.

    `inputs` and `outputs` are names, or a function of the builder's arguments that gives them.
    `units` are the kinds of neuron that are allowed: "relu", "kinks", "steps" or "sigmoid".
    """

    id: str
    title: str
    statement: str
    inputs: Names
    checks: Sequence[Check]
    parameters: Arguments = field(default_factory=dict)
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    takeaway: str = ""
    training: Training | None = None
    outputs: Names = ("output",)
    units: Sequence[str] = USUAL_UNITS

    def __post_init__(self) -> None:
        for name in (self.id, *self.input_names(), *self.output_names(), *self.parameters):
            if not name.isidentifier() or keyword.iskeyword(name):
                raise ValueError(f"{name!r} must be a Python name")
        if any(isinstance(texts, str) for texts in (self.inputs, self.outputs, self.hints)):
            raise TypeError("inputs, outputs and hints are lists of strings")
        if not self.units or not set(self.units) <= set(Unit):
            raise ValueError(f"units is a list of some of these: {', '.join(Unit)}")
        if not self.checks:
            raise ValueError("a riddle needs at least one check")
        earlier: set[str] = set()
        for check in self.checks:
            if check.name in earlier:
                raise ValueError(f"two checks are called {check.name}")
            if check.needs and check.needs not in earlier:
                raise ValueError(f"{check.name} needs {check.needs}, which must come before it")
            if unknown := set(check.ranges).union(*check.examples) - set(self.parameters):
                raise ValueError(f"{check.name} uses {min(unknown)}, which is not a parameter")
            earlier.add(check.name)
            for example in check.examples:
                self._try_out(check, {**self.parameters, **example})
        if (self.is_cell or len(self.output_names()) > 1) and Unit.SIGMOID in self.units:
            raise ValueError(
                "a sigmoid can only end a network with one output, so a riddle with several "
                'outputs or a cell must name its units: units=["kinks"]'
            )
        if self.training and self.blueprint() != Blueprint(len(self.input_names())):
            raise ValueError("`training` is for riddles with one output and the usual units")

    def _try_out(self, check: Check, arguments: Arguments) -> None:
        """Call a check's claim and budget, so that a slip is named when the definition loads."""
        if not all(isinstance(value, int) for value in arguments.values()):
            raise TypeError("a builder's arguments must be integers")
        if not callable(check.claim) or not isinstance(claim := check.claim(**arguments), Claim):
            raise TypeError(f"the claim of {check.name} must be a function that returns a Claim")
        if any(len(case.box) != len(self.input_names(arguments)) for case in claim.cases):
            raise ValueError(f"each Case of {check.name} needs one span for each of the inputs")
        if any(case.outputs != len(self.output_names(arguments)) for case in claim.cases):
            raise ValueError(
                f"each Case of {check.name} needs one target for each of the outputs. A list is "
                "several targets, and `inputs` gives a list: for one input, write (x,) = inputs(1)"
            )
        if bool(claim.machine) != self.is_cell:
            raise ValueError("if one check has an Automaton as its target, all must have one")
        for limit in (check.neurons_allowed(arguments), check.depth_allowed(arguments)):
            if not isinstance(limit, int | None):
                raise TypeError(f"a budget or a depth of {check.name} must be a whole number")

    def tries(self, check: Check, given: Arguments) -> bool:
        """Whether the check can use these arguments, with the defaults for the rest."""
        wanted = {**self.parameters, **given}
        return given.keys() <= self.parameters.keys() and any(
            all(
                value == own[name] or value in check.ranges.get(name, ())
                for name, value in wanted.items()
            )
            for own in ({**self.parameters, **example} for example in check.examples)
        )

    def input_names(self, arguments: Arguments | None = None) -> Sequence[str]:
        """The names for these arguments of the builder, or for the defaults."""
        return self._names(self.inputs, arguments)

    def output_names(self, arguments: Arguments | None = None) -> Sequence[str]:
        return self._names(self.outputs, arguments)

    def variable_names(self, circuit: "Circuit", arguments: Arguments | None = None) -> list[str]:
        """What students see for each variable of a circuit: inputs, a cell's state, and neurons."""
        neurons = map(circuit.name, circuit.unfolded.neuron_indices)
        return ["", *self.input_names(arguments), *circuit.state_names, *neurons]

    def head_names(self, circuit: "Circuit", arguments: Arguments | None = None) -> list[str]:
        return [*self.output_names(arguments), *(f"new {name}" for name in circuit.state_names)]

    def _names(self, names: Names, arguments: Arguments | None) -> Sequence[str]:
        return names(**(arguments or self.parameters)) if callable(names) else names

    def blueprint(self, arguments: Arguments | None = None) -> Blueprint:
        inputs, outputs = self.input_names(arguments), self.output_names(arguments)
        return Blueprint(len(inputs), len(outputs), tuple(map(Unit, self.units)), self.is_cell)

    @property
    def is_cell(self) -> bool:
        return self.basic_claim.machine is not None

    @property
    def task(self) -> str:
        """The statement, without the indentation of its definition."""
        return textwrap.dedent(self.statement).strip("\n").rstrip()

    @property
    def builder(self) -> str:
        return f"build_{self.id}"

    @property
    def filename(self) -> str:
        return f"{self.id}.py"

    @cached_property
    def basic_claim(self) -> Claim:
        return self.checks[0].claim(**self.parameters)

    def is_called(self, name: str) -> bool:
        return name in (self.id, self.filename, self.builder)

    def check_id(self, check: Check) -> str:
        return f"{self.id}.{check.name}"
