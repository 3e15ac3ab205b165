"""Everything that decides a score, apart from the submission."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.common.errors import InputError
from relu_riddles.model.pack import Pack, our_packs
from relu_riddles.model.settings import Settings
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
    """

    pack: Pack
    settings: Settings
    confinement: Confinement | None
    seed: str = "no course"
    only: tuple[str, ...] = ()
    keep_networks: bool = False
    replay: Mapping[str, int] = field(default_factory=dict)
    on_slow_call: Callable[[str], None] | None = None

    @property
    def confined(self) -> bool:
        return self.confinement is not None

    def includes(self, check_id: str) -> bool:
        return not self.only or check_id in self.only or check_id.partition(".")[0] in self.only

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
