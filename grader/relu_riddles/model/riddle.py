"""The definition of a riddle. Stubs, statements, checks and pictures all come from it."""

import keyword
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relu_riddles.model.blueprint import USUAL_UNITS, Blueprint, Unit
from relu_riddles.model.check import Arguments, Check, Mistake, claim_for
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.claim import Claim
from relu_riddles.model.given import Given, GivenNetwork
from relu_riddles.model.question import Question

if TYPE_CHECKING:  # it needs numpy, which `init` and `hint` should not wait for
    from relu_riddles.model.circuit import Circuit

Names = Sequence[str] | Callable[..., Sequence[str]]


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
    With an `architecture`, an nn.Module or a function that returns one, students give only its
    numbers. Its inputs and outputs need no names.
    With `given`, each claim and each callable limit is called with the student's network.
    """

    id: str
    title: str
    statement: str
    inputs: Names = ()
    checks: Sequence[Check]
    parameters: Arguments = field(default_factory=dict)
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    takeaway: str = ""
    training: Training | None = None
    outputs: Names = ("output",)
    units: Sequence[str] = USUAL_UNITS
    architecture: Any = None
    questions: Sequence[Question] = ()
    given: Given | None = None
    _variant: GivenNetwork | None = None
    definition: Path | None = field(default=None, init=False, compare=False)  # set by its pack

    def __post_init__(self) -> None:
        if self.given:
            self._pass_on_the_given_network()
        outputs = () if self.is_fixed else self.output_names()  # they stand in no formula
        for name in (self.id, *self.input_names(), *outputs, *self.parameters):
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
        names = [*earlier, *(question.name for question in self.questions)]
        if len(set(names)) < len(names):
            raise ValueError("each question needs a name that no check and no other question has")
        if self.is_fixed:
            self._require_fixed()
        else:
            self._require_free_form()

    def _require_fixed(self) -> None:
        if not callable(self.architecture):
            raise TypeError("an architecture is an nn.Module, or a function that returns one")
        sized = (check.limits_size for check in self.checks)
        if any(sized) or self.training or self.given or self.units != USUAL_UNITS:
            raise ValueError(
                "an architecture settles the neurons, so budget, depth, skips, units, training "
                "and given do not apply. Check(weights=N) limits the numbers that are not 0"
            )
        if any(callable(check.advice) for check in self.checks):
            raise TypeError("with an architecture, the advice of a check is a text")
        if any(claim.machine for claim in self.claims) and not self.is_cell:
            raise ValueError("the first check of a cell must have an Automaton as its target")

    def _require_free_form(self) -> None:
        claims = [check.claim(**self.parameters) for check in self.checks]
        if any(c.weights is not None for c in self.checks) or any(c.conditions for c in claims):
            raise ValueError("`weights` and `conditions` need a riddle with an `architecture`")
        if Unit.SIGMOID in self.units and any(claim.tolerance.kind != "error" for claim in claims):
            raise ValueError('RIGHT_SIGN and WINS need units without the sigmoid: units=["kinks"]')
        if (self.is_cell or len(self.output_names()) > 1) and Unit.SIGMOID in self.units:
            raise ValueError(
                "a sigmoid can only end a network with one output, so a riddle with several "
                'outputs or a cell must name its units: units=["kinks"]'
            )
        if self.training and self.blueprint() != Blueprint(len(self.input_names())):
            raise ValueError("`training` is for riddles with one output and the usual units")

    def _pass_on_the_given_network(self) -> None:
        if (
            self.parameters
            or self.training
            or (Unit.SIGMOID in self.units and not self.takes_a_point)
        ):
            raise ValueError(
                "a riddle with `given` has no parameters and no training, and if its answer is a "
                'module, it must name units without the sigmoid: units=["kinks"]'
            )

        def bound(rule: Any, *names: str) -> Any:
            functions = {n: getattr(rule, n) for n in names if callable(getattr(rule, n))}
            network = self.given_network
            return replace(rule, **{n: partial(f, given=network) for n, f in functions.items()})

        checks = [bound(check, "claim", "budget", "depth") for check in self.checks]
        object.__setattr__(self, "checks", checks)
        object.__setattr__(self, "mistakes", [bound(m, "claim") for m in self.mistakes])

    @property
    def given_network(self) -> GivenNetwork:
        assert self.given
        return self._variant or self.given.blank(len(self.input_names()), len(self.output_names()))

    def with_given(self, network: GivenNetwork | None) -> "Riddle":
        """The riddle of the student who was given this network."""
        return replace(self, _variant=network) if network else self

    def own(self, check: Check) -> Check:
        """A check of the definition, as it is for the network of `with_given`."""
        return next((c for c in self.checks if self.given and c.name == check.name), check)

    @property
    def takes_a_point(self) -> bool:
        return self.given is not None and self.given.answer == "point"

    @property
    def measure(self) -> str:
        """What is counted to rank its answers."""
        return "weights" if self.is_fixed else "neurons"

    @property
    def question_ids(self) -> dict[CheckId, Question]:
        return {CheckId.of(self.id, question.name): question for question in self.questions}

    def _try_out(self, check: Check, arguments: Arguments) -> None:
        """Call a check's claim and budget, so that a slip is named when the definition loads."""
        if not all(isinstance(value, int) for value in arguments.values()):
            raise TypeError("a builder's arguments must be integers")
        if not callable(check.claim) or not isinstance(claim := check.claim(**arguments), Claim):
            raise TypeError(f"the claim of {check.name} must be a function that returns a Claim")
        if self.is_fixed:  # its shapes are known only once it is traced
            return
        if any(len(case.box) != len(self.input_names(arguments)) for case in claim.cases):
            raise ValueError(f"each Case of {check.name} needs one span for each of the inputs")
        outputs = len(self.output_names(arguments))
        if claim.tolerance.kind == "wins":
            if outputs < max(2, claim.classes):
                raise ValueError(f"the `outputs` must name each class of {check.name}")
        elif any(case.outputs != outputs for case in claim.cases):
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
        neurons = map(circuit.name, circuit.neuron_indices)
        return ["", *self.input_names(arguments), *circuit.state_names, *neurons]

    def head_names(self, circuit: "Circuit", arguments: Arguments | None = None) -> list[str]:
        return [*self.output_names(arguments), *(f"new {name}" for name in circuit.state_names)]

    def _names(self, names: Names, arguments: Arguments | None) -> Sequence[str]:
        return names(**(arguments or self.parameters)) if callable(names) else names

    def blueprint(self, arguments: Arguments | None = None) -> Blueprint:
        inputs, outputs = self.input_names(arguments), self.output_names(arguments)
        count = len(inputs if self.takes_a_point else outputs)
        answer = self.given.answer if self.given else None
        return Blueprint(
            len(inputs), count, tuple(map(Unit, self.units)), self.is_cell, answer=answer
        )

    @property
    def is_fixed(self) -> bool:
        return self.architecture is not None

    def note_definition(self, path: Path) -> None:
        object.__setattr__(self, "definition", path)

    @property
    def claims(self) -> list[Claim]:
        """Those of the checks, for the arguments that are always tried, and of the mistakes."""
        made = [(c.claim, {**self.parameters, **own}) for c in self.checks for own in c.examples]
        made += [(mistake.claim, dict(self.parameters)) for mistake in self.mistakes]
        return list(dict.fromkeys(claim_for(make, arguments) for make, arguments in made))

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

    def check_id(self, check: Check) -> CheckId:
        return CheckId.of(self.id, check.name)
