"""The networks of one attempt at one riddle, as data."""

from dataclasses import dataclass

from relu_riddles.common.errors import GraderFault
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.traces import graph_of
from relu_riddles.judging.effort import Allowances
from relu_riddles.judging.probes import probes, samples
from relu_riddles.model.blueprint import Blueprint, Tensors
from relu_riddles.model.check import Arguments, Check, claim_for
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Finding, unreadable
from relu_riddles.model.trial import Probe
from relu_riddles.model.variants import Variants, is_an_id
from relu_riddles.sandbox.host.builder import Purpose, SandboxedBuilder
from relu_riddles.sandbox.protocol import NetworkReply, Request

Key = tuple[int, ...]  # the values of all of a builder's arguments


@dataclass(frozen=True)
class BuiltNetwork:
    """The child's `reply` to a `request`, whose first points are those of the `probes`.

    For a fixed architecture the network is `filled`, and the circuit is empty.
    """

    request: Request
    probes: list[Probe]
    reply: NetworkReply
    filled: Filled | None = None

    @property
    def arguments(self) -> dict[str, int]:
        return self.request.arguments

    @property
    def circuit(self) -> Circuit:
        return self.reply.circuit

    @property
    def neurons(self) -> int | None:
        return None if self.filled else self.circuit.neuron_count


class Networks:
    """Asks a builder for networks. Those for checks are kept, so that each is built only once.

    With `variants`, the builder names a student, and `riddle` is then about that student's network.
    """

    def __init__(
        self, builder: SandboxedBuilder, allowances: Allowances, variants: Variants | None
    ) -> None:
        self._variants = variants
        self.builder, self.riddle, self.allowances = builder, builder.riddle, allowances
        self._kept: dict[Key, BuiltNetwork | Finding] = {}
        self._right: set[Key] = set()

    def build(
        self, request: Request, chosen: list[Probe], purpose: Purpose
    ) -> BuiltNetwork | Finding:
        """The one way to a network. Raises a Refusal if the allowance for this purpose is spent."""
        self.allowances[purpose].require()
        reply = self.builder.build(request, purpose)
        if isinstance(reply, Finding):
            return reply
        self.allowances[purpose].pay_for(reply.circuit)
        filled = Filled(graph_of(self.riddle), reply.weights) if self.riddle.is_fixed else None
        return BuiltNetwork(request, chosen, reply, filled)

    def for_check(
        self, arguments: dict[str, int], rule: Check | None, purpose: Purpose
    ) -> BuiltNetwork | Finding:
        if (key := tuple(arguments.values())) not in self._kept:
            self._forget_large_networks()
            built = self.build(*self._request(arguments, rule), purpose)
            self._kept[key] = self._with_its_variant(built)
        return self._kept[key]

    def _request(
        self, arguments: dict[str, int], rule: Check | None
    ) -> tuple[Request, list[Probe]]:
        if self.riddle.is_fixed:
            graph = graph_of(self.riddle)
            tensors = Tensors(graph.tensors, graph.constants)
            return Request(arguments, Blueprint(0, tensors=tensors), []), []
        known = not self._variants  # a variant's targets depend on the reply
        chosen = probes(claim_for(rule.claim, arguments)) if rule and known else []
        points = [probe.point for probe in chosen] + self.samples(arguments, rule)
        # What is refused in the default network may be in the others too, where less is looked for.
        thorough = arguments == self.riddle.parameters or isinstance(self.kept({}), Finding)
        blueprint = self.riddle.blueprint(arguments)
        return Request(arguments, blueprint, points, thorough=thorough), chosen

    def close(self) -> None:
        self.builder.close()

    def complete(self, arguments: Arguments) -> dict[str, int]:
        """These arguments, with the defaults for the rest."""
        if unknown := arguments.keys() - self.riddle.parameters.keys():
            raise GraderFault(f"{self.riddle.builder} has no parameter {min(unknown)}")
        return {**self.riddle.parameters, **arguments}

    def kept(self, arguments: Arguments) -> BuiltNetwork | Finding | None:
        """What a check got for these arguments, if one has asked."""
        return self._kept.get(tuple(self.complete(arguments).values()))

    @property
    def basic(self) -> BuiltNetwork | None:
        """The network for the default arguments, if a check has built it."""
        network = self.kept({})
        return network if isinstance(network, BuiltNetwork) else None

    def note_right(self, network: BuiltNetwork) -> None:
        self._right.add(tuple(network.arguments.values()))

    @property
    def right(self) -> list[BuiltNetwork]:
        """The kept networks that have met a claim."""
        kept = (network for key, network in self._kept.items() if key in self._right)
        return [network for network in kept if isinstance(network, BuiltNetwork)]

    def samples(self, arguments: dict[str, int], rule: Check | None) -> list[list[float]]:
        """Where capture is held against torch. The default network serves many checks at once."""
        riddle = self.riddle
        fixed = [check for check in riddle.checks if not check.ranges]
        rules = fixed if arguments == riddle.parameters else [rule] if rule else []
        claims = dict.fromkeys(claim_for(check.claim, arguments) for check in rules)
        if points := [point for claim in claims for point in samples(claim)]:
            return points
        inputs = riddle.blueprint(arguments).inputs
        usual = samples(claim_for(riddle.checks[0].claim, riddle.parameters))
        return usual if usual and len(usual[0]) == inputs else [[0.0] * inputs, [1.0] * inputs]

    def _with_its_variant(self, built: BuiltNetwork | Finding) -> BuiltNetwork | Finding:
        if self._variants and isinstance(built, BuiltNetwork):
            if not is_an_id(built.reply.student):
                return unreadable(
                    f"{self.riddle.builder} gives no student id, so the grader cannot tell which "
                    "network the answer is for.",
                    "End it with `return student, answer`, with the id that you passed to `given`.",
                )
            self.riddle = self.riddle.with_given(self._variants.network_of(built.reply.student))
        return built

    def _forget_large_networks(self) -> None:
        """Keep memory small. A network that is forgotten is built again if a check asks for it."""
        built = {key: kept for key, kept in self._kept.items() if isinstance(kept, BuiltNetwork)}
        if sum(kept.circuit.weight_count for kept in built.values()) > self.builder.limits.weights:
            for key in built.keys() - {tuple(self.riddle.parameters.values())}:
                del self._kept[key]
