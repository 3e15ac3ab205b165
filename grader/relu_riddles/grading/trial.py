"""One student's answer to one riddle, while its checks run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from relu_riddles.circuit import Circuit
from relu_riddles.claim import Claim
from relu_riddles.errors import GraderFault
from relu_riddles.grading.probes import Probe, probes
from relu_riddles.grading.rules import Rules
from relu_riddles.proof.verdict import Verdict, judge
from relu_riddles.report import Finding
from relu_riddles.riddle import Arguments, Check, Riddle
from relu_riddles.sandbox.protocol import Built, Request
from relu_riddles.sandbox.session import Session
from relu_riddles.submission.answers import Answer

_REMEMBERED = 20_000
# A verdict depends on nothing but its key, so students can share one without affecting each other.
_verdicts: dict[tuple[bytes, Claim, int], Verdict] = {}


@dataclass(frozen=True)
class Build:
    """`outputs` are torch's own at the `probes`."""

    arguments: dict[str, int]
    circuit: Circuit
    probes: list[Probe]
    outputs: list[float | None]
    trained: bool
    drew_while_loading: bool


@lru_cache(maxsize=1024)
def _claim(make: Callable[..., Claim], arguments: tuple[tuple[str, int], ...]) -> Claim:
    return make(**dict(arguments))


def claim_for(make: Callable[..., Claim], arguments: Arguments) -> Claim:
    return _claim(make, tuple(arguments.items()))


class Trial:
    def __init__(
        self, riddle: Riddle, answer: Answer, files: Mapping[str, bytes], rules: Rules
    ) -> None:
        self.riddle, self.limits = riddle, rules.settings.limits
        self._new_session = partial(
            Session, riddle, answer.program, files, self.limits, rules.confinement
        )
        self.session = self._new_session()
        self.notes: dict[str, str] = {}  # by topic, so that each is said once
        self._builds: dict[tuple[int, ...], Build | Finding] = {}

    def complete(self, arguments: Arguments) -> dict[str, int]:
        if unknown := arguments.keys() - self.riddle.parameters.keys():
            raise GraderFault(f"{self.riddle.builder} has no parameter {min(unknown)}")
        return {**self.riddle.parameters, **arguments}

    def build(self, arguments: dict[str, int], rule: Check | None) -> Build | Finding:
        key = tuple(arguments.values())
        if key not in self._builds:
            chosen = self._probes(arguments, rule)
            outcome = self.session.build(self._request(arguments, chosen))
            self._builds[key] = _as_build(arguments, chosen, outcome)
        return self._builds[key]

    def build_for_advice(self, arguments: dict[str, int], rule: Check) -> Build | Finding | None:
        """Never remembered, so that the search for advice changes no later check."""
        if known := self._builds.get(tuple(arguments.values())):
            return known
        chosen = self._probes(arguments, rule)
        outcome = self.session.build_for_advice(self._request(arguments, chosen))
        return None if outcome is None else _as_build(arguments, chosen, outcome)

    def rebuild(self, build: Build, chosen: list[Probe], transpose: bool = False) -> Built | None:
        request = self._request(build.arguments, chosen, transpose=transpose)
        outcome = self.session.build_for_advice(request)
        return outcome if isinstance(outcome, Built) else None

    @property
    def basic(self) -> Build | None:
        """The network for the default arguments, if a check has built it."""
        build = self._builds.get(tuple(self.riddle.parameters.values()))
        return build if isinstance(build, Build) else None

    @cached_property
    def random_parameters(self) -> list[str] | None:
        """What changes with the seed in an answer that was not trained. None if nothing does."""
        if self.basic is None or self.basic.trained:
            return None
        arguments, points = self.basic.arguments, self.basic.probes
        # A layer that is made while the file loads changes only in a new child.
        session = self._new_session() if self.basic.drew_while_loading else self.session
        try:
            other = session.build_for_advice(
                self._request(arguments, points, seed=1, fingerprint=True)
            )
        finally:
            if session is not self.session:
                session.close()
        if not isinstance(other, Built) or other.circuit == self.basic.circuit:
            return None
        same = self.session.build_for_advice(self._request(arguments, points, fingerprint=True))
        ours = same.fingerprints if isinstance(same, Built) else {}
        return [name for name, value in ours.items() if other.fingerprints.get(name) != value]

    def judge(self, circuit: Circuit, claim: Claim) -> Verdict:
        key = (circuit.digest, claim, self.limits.proof_steps)
        if (verdict := _verdicts.get(key)) is None:
            if len(_verdicts) >= _REMEMBERED:
                _verdicts.clear()
            verdict = _verdicts[key] = judge(circuit, claim, self.limits.proof_steps)
        return verdict

    def _probes(self, arguments: Arguments, rule: Check | None) -> list[Probe]:
        return probes(claim_for(rule.claim, arguments)) if rule else []

    def _request(
        self,
        arguments: dict[str, int],
        chosen: list[Probe],
        seed: int = 0,
        transpose: bool = False,
        fingerprint: bool = False,
    ) -> Request:
        points = [probe.point for probe in chosen] or [[0.0] * len(self.riddle.inputs)] * 2
        return Request(arguments, points, seed=seed, transpose=transpose, fingerprint=fingerprint)


def _as_build(
    arguments: dict[str, int], chosen: list[Probe], outcome: Built | Finding
) -> Build | Finding:
    if isinstance(outcome, Finding):
        return outcome
    return Build(
        arguments,
        outcome.circuit,
        chosen,
        outcome.outputs,
        outcome.trained,
        outcome.drew_while_loading,
    )
