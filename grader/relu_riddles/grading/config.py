"""Everything that decides a score, apart from the submission."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from relu_riddles.catalogue.pack import Pack, our_packs
from relu_riddles.common.errors import InputError
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.settings import Settings
from relu_riddles.model.variants import Variants
from relu_riddles.sandbox.host import libraries
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.sandbox.protocol import Confinement


@dataclass(frozen=True)
class GradingConfig:
    """The configuration of one run of the grader.

    The hidden checks draw their arguments from `seed`. `only` narrows the run to some riddle ids
    or check ids. Without a `confinement`, student code runs with no guards.
    With `keep_networks`, a report holds the circuits that pictures need. With `replay`, the
    self-check tries only these arguments. `on_slow_call` is given a sentence on a slow builder.
    Checks that are left at the `deadline`, a value of `time.monotonic`, get no score.
    A riddle that gives out networks and is not among the `variants` has those for practice.
    """

    pack: Pack
    settings: Settings
    confinement: Confinement | None
    seed: str = "no course"
    only: tuple[str, ...] = ()
    keep_networks: bool = False
    advises: bool = True
    replay: Mapping[str, int] = field(default_factory=dict)
    on_slow_call: Callable[[str], None] | None = None
    deadline: float = inf
    variants: Mapping[str, Variants] = field(default_factory=dict)

    @property
    def confined(self) -> bool:
        return self.confinement is not None

    def seed_for(self, code_digest: str, check: CheckId) -> str:
        """It differs for other code, so that values which feedback has shown help nobody."""
        return f"{self.seed} {code_digest} {check}"

    def includes(self, check_id: str) -> bool:
        return not self.only or check_id in self.only or CheckId(check_id).riddle in self.only

    def require_guards(self) -> None:
        if reason := shared_launcher().cannot_apply(self.confinement):
            raise InputError(
                f"Student code cannot be confined on this machine: {reason}. Grade on Linux 5.13 "
                "or later with libseccomp, or accept the risk with --unconfined."
            )


def confinement_for(
    pack: Pack, secrets: Iterable[Path], unconfined: bool = False
) -> Confinement | None:
    hidden = [pack.solutions, *(ours.solutions for ours in our_packs()), *secrets]
    return None if unconfined else Confinement(*libraries.visible(hidden))


def self_check_confinement(pack: Pack) -> Confinement | None:
    """Confine the self-check where that is possible, to show what the grader would forbid."""
    return confinement_for(pack, [], unconfined=bool(shared_launcher().missing_guards))
