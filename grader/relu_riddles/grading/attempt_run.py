"""One attempt at one riddle, while its checks run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from msgspec.structs import replace

from relu_riddles.common.errors import GraderFault
from relu_riddles.common.text import printable
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.judging import Allowances, allowances
from relu_riddles.grading.probes import Probe, probes, samples
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding, Kind
from relu_riddles.model.program import Listing
from relu_riddles.model.report import Counterexample, Exhibit, GradedAttempt
from relu_riddles.model.riddle import Arguments, Check, Riddle
from relu_riddles.sandbox.host.builder import Purpose, SandboxedBuilder
from relu_riddles.sandbox.host.children import Children
from relu_riddles.sandbox.protocol import NetworkReply, Request, Variant
from relu_riddles.submission.attempts import Attempt

_SHOWN_SOURCE = 20_000
_SLOW_SHARE = 1 / 3  # of a riddle's time: the hidden checks build two to three times as many


@dataclass(frozen=True)
class BuiltNetwork:
    """The network that a builder gave for `arguments`. `outputs` are torch's at the `probes`."""

    arguments: dict[str, int]
    circuit: Circuit
    probes: list[Probe]
    outputs: list[list[float | None]]
    trained: bool
    drew_while_loading: bool
    has_square_weight: bool


@lru_cache(maxsize=1024)
def _claim(make: Callable[..., Claim], arguments: tuple[tuple[str, int], ...]) -> Claim:
    return make(**dict(arguments))


def claim_for(make: Callable[..., Claim], arguments: Arguments) -> Claim:
    return _claim(make, tuple(arguments.items()))


@dataclass(frozen=True)
class Shared:
    """What all attempts of one submission share: the prover's steps, and the child processes."""

    steps: Allowances
    children: Children


@contextmanager
def for_one_submission(config: GradingConfig) -> Iterator[Shared]:
    with Children(config.settings.limits, config.confinement) as children:
        yield Shared(allowances(config.settings.limits), children)


class AttemptRun:
    """Builds and judges the networks that checks ask for. Each is built only once."""

    def __init__(
        self,
        riddle: Riddle,
        attempt: Attempt,
        config: GradingConfig,
        shared: Shared,
    ) -> None:
        self.riddle, self.attempt, self.limits = riddle, attempt, config.settings.limits
        self._new_builder = partial(
            SandboxedBuilder,
            riddle,
            attempt.program,
            attempt.files,
            shared.children,
            config.on_slow_call,
        )
        self.builder, self.steps = self._new_builder(), shared.steps
        self.replay = config.replay
        self.notes: dict[str, str] = {}  # by topic, so that each is said once
        self._builds: dict[tuple[int, ...], BuiltNetwork | Finding] = {}
        self._failing: Exhibit | None = None

    def __enter__(self) -> "AttemptRun":
        return self

    def __exit__(self, *_: object) -> None:
        self.builder.close()

    @property
    def all_notes(self) -> list[str]:
        return [*self.builder.notes, *self.notes.values()]

    @property
    def is_slow(self) -> bool:
        varied = any(check.ranges for check in self.riddle.checks)
        return (
            varied and self.builder.used[Purpose.CHECK] > _SLOW_SHARE * self.limits.riddle_seconds
        )

    def keep_failure(self, build: BuiltNetwork, rule: Check, shown: Counterexample | None) -> None:
        """Remember the first network that failed, to draw it."""
        self._failing = self._failing or Exhibit(build.circuit, build.arguments, rule.name, shown)

    def for_report(self, keep_networks: bool) -> GradedAttempt:
        file, listings, room = self.attempt.file, [], 3 * _SHOWN_SOURCE
        for listing in self.attempt.listings:
            if room > 0:
                listings.append(Listing(listing.label, printable(listing.source, _SHOWN_SOURCE)))
                room -= len(listings[-1].source)
        if not keep_networks:
            return GradedAttempt(file, listings, self.builder.printed)
        riddle, basic = self.riddle, None
        build = self._builds.get(tuple(self.complete(self.replay).values()))
        if isinstance(build, BuiltNetwork):
            rules = (rule for rule in riddle.checks if riddle.tries(rule, build.arguments))
            basic = Exhibit(build.circuit, build.arguments, next(rules, riddle.checks[0]).name)
        return GradedAttempt(file, listings, self.builder.printed, basic, self._failing)

    def complete(self, arguments: Arguments) -> dict[str, int]:
        if unknown := arguments.keys() - self.riddle.parameters.keys():
            raise GraderFault(f"{self.riddle.builder} has no parameter {min(unknown)}")
        return {**self.riddle.parameters, **arguments}

    def can_afford(self, arguments: dict[str, int], purpose: Purpose) -> bool:
        """Whether there are time and steps left to try these arguments."""
        built = tuple(arguments.values()) in self._builds
        return (built or self.builder.has_time(purpose)) and not self.steps[purpose].is_spent

    def build(
        self, arguments: dict[str, int], rule: Check | None, purpose: Purpose
    ) -> BuiltNetwork | Finding:
        """The network for these arguments. Raises a Refusal if the steps are spent."""
        key = tuple(arguments.values())
        if key not in self._builds:
            self._forget_large_builds()
            reply = self._ask(self.builder, self._check_request(arguments, rule), purpose)
            self._builds[key] = _as_build(arguments, _probes(rule, arguments), reply)
        return self._builds[key]

    def expect(self, instances: Iterable[Arguments], rule: Check | None) -> None:
        """Say which networks this check is about to ask for."""
        self.builder.build_ahead(self._new_requests(instances, rule))

    def _new_requests(
        self, instances: Iterable[Arguments], rule: Check | None
    ) -> Iterator[Request]:
        known = set(self._builds)
        for arguments in map(self.complete, instances):
            if (key := tuple(arguments.values())) not in known:
                known.add(key)
                yield self._check_request(arguments, rule)

    @property
    def has_failed(self) -> bool:
        return self._failing is not None

    def build_for_advice(
        self, arguments: dict[str, int], rule: Check
    ) -> BuiltNetwork | Finding | None:
        """Build a network without remembering it, so that advice changes no later check."""
        if known := self._builds.get(tuple(arguments.values())):
            return known
        chosen = probes(claim_for(rule.claim, arguments))
        reply = self._ask_for_advice(self.builder, self._request(arguments, _points(chosen)))
        return None if reply is None else _as_build(arguments, chosen, reply)

    def rebuild(
        self, build: BuiltNetwork, chosen: list[Probe], variant: Variant = Variant.AS_WRITTEN
    ) -> NetworkReply | None:
        request = replace(self._request(build.arguments, _points(chosen)), variant=variant)
        reply = self._ask_for_advice(self.builder, request)
        return reply if isinstance(reply, NetworkReply) else None

    @property
    def basic(self) -> BuiltNetwork | None:
        """The network for the default arguments, if a check has built it."""
        build = self._builds.get(tuple(self.riddle.parameters.values()))
        return build if isinstance(build, BuiltNetwork) else None

    @cached_property
    def random_parameters(self) -> list[str] | None:
        """What changes with the seed in an answer that was not trained. None if nothing does."""
        if self.basic is None or self.basic.trained:
            return None
        request = replace(self._request(self.basic.arguments, []), fingerprint=True)
        # A layer that is made while the file loads changes only in a new child.
        builder = self._new_builder() if self.basic.drew_while_loading else self.builder
        try:
            other = self._ask_for_advice(builder, replace(request, seed=1))
        finally:
            if builder is not self.builder:
                builder.close()
        if not isinstance(other, NetworkReply) or other.circuit == self.basic.circuit:
            return None
        same = self._ask_for_advice(self.builder, request)
        ours = same.fingerprints if isinstance(same, NetworkReply) else {}
        return [name for name, value in ours.items() if other.fingerprints.get(name) != value]

    def _check_request(self, arguments: dict[str, int], rule: Check | None) -> Request:
        """The request for a check. The default network serves many, so it gets all their inputs."""
        usual = arguments == self.riddle.parameters
        rules = [c for c in self.riddle.checks if not c.ranges] if usual else [rule] if rule else []
        claims = dict.fromkeys(claim_for(check.claim, arguments) for check in rules)
        more = [point for claim in claims for point in samples(claim)] or self._samples(arguments)
        points = _points(_probes(rule, arguments)) + more
        return replace(self._request(arguments, points), thorough=usual)

    def _request(self, arguments: dict[str, int], points: list[list[float]]) -> Request:
        blueprint = self.riddle.blueprint(arguments)
        return Request(arguments, blueprint, points or self._samples(arguments))

    def _samples(self, arguments: dict[str, int]) -> list[list[float]]:
        """Inputs for a network that is asked for without a claim."""
        inputs = self.riddle.blueprint(arguments).inputs
        usual = samples(claim_for(self.riddle.checks[0].claim, self.riddle.parameters))
        return usual if usual and len(usual[0]) == inputs else [[0.0] * inputs, [1.0] * inputs]

    def _ask(
        self, builder: SandboxedBuilder, request: Request, purpose: Purpose
    ) -> NetworkReply | Finding:
        self.steps[purpose].require_steps()
        reply = builder.build(request, purpose)
        if isinstance(reply, NetworkReply):
            self.steps[purpose].pay_for(reply.circuit)
        elif reply.kind is Kind.NOT_ATTEMPTED and self.attempt.its_own:  # it is begun, at least
            return Finding(reply.cause, reply.advice, "unfinished")
        return reply

    def _ask_for_advice(
        self, builder: SandboxedBuilder, request: Request
    ) -> NetworkReply | Finding | None:
        """None if there is no time left for advice, or if the machine fails."""
        with suppress(GraderFault, OSError):
            if builder.has_time(Purpose.ADVICE):
                return self._ask(builder, request, Purpose.ADVICE)
        return None

    def _forget_large_builds(self) -> None:
        """Keep memory small. A network that is forgotten is built again if a check asks for it."""
        built = {k: b for k, b in self._builds.items() if isinstance(b, BuiltNetwork)}
        if sum(build.circuit.weight_count for build in built.values()) > self.limits.weights:
            for key in built.keys() - {tuple(self.riddle.parameters.values())}:
                del self._builds[key]


def _probes(rule: Check | None, arguments: Arguments) -> list[Probe]:
    return probes(claim_for(rule.claim, arguments)) if rule else []


def _points(chosen: list[Probe]) -> list[list[float]]:
    return [probe.point for probe in chosen]


def _as_build(
    arguments: dict[str, int], chosen: list[Probe], outcome: NetworkReply | Finding
) -> BuiltNetwork | Finding:
    if isinstance(outcome, Finding):
        return outcome
    return BuiltNetwork(
        arguments,
        outcome.circuit,
        chosen,
        outcome.outputs,
        outcome.trained,
        outcome.drew_while_loading,
        outcome.has_square_weight,
    )
