"""Everything that decides a score, apart from the submission."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from relu_riddles.errors import InputError
from relu_riddles.pack import Pack, bundled_pack
from relu_riddles.riddle import Arguments, Check, Riddle
from relu_riddles.sandbox.launcher import shared_launcher
from relu_riddles.sandbox.session import UNCONFINED, Confinement
from relu_riddles.settings import Settings

FIXED_SEED = "no course"


class Listed(NamedTuple):
    """A check that will run. `rule` is None for one that only a hidden test defines."""

    id: str
    points: float
    description: str
    rule: Check | None


@dataclass(frozen=True)
class Rules:
    """With a `seed` the hidden checks run, and without one the self-check.

    `only` narrows them to some riddle ids or check ids.
    """

    pack: Pack
    settings: Settings
    confinement: Confinement
    seed: str | None = None
    only: tuple[str, ...] = ()
    keep_networks: bool = False

    @property
    def confined(self) -> bool:
        return self.confinement.readable is not None

    def includes(self, check_id: str) -> bool:
        return not self.only or check_id in self.only or check_id.partition(".")[0] in self.only

    def require_guards(self) -> None:
        if self.confined and (reason := shared_launcher().missing_guards):
            raise InputError(
                f"Student code cannot be confined on this machine: {reason}. Grade on Linux 5.13 "
                "or later with libseccomp, or accept the risk with --unconfined."
            )


def confinement_for(pack: Pack, secrets: Iterable[Path], unconfined: bool = False) -> Confinement:
    if unconfined:
        return UNCONFINED
    return Confinement.hiding([pack.solutions, bundled_pack().solutions, *secrets])


def self_check_confinement(pack: Pack) -> Confinement:
    """One's own work may run without guards, but they show what the grader would forbid."""
    return confinement_for(pack, [], unconfined=bool(shared_launcher().missing_guards))


class Draw:
    """Draws hidden instances. All students get the same ones, and so does a regrade."""

    def __init__(self, seed: str, check_id: str) -> None:
        self._random = random.Random(f"{seed} {check_id}")

    def __call__(self, values: range, count: int = 4) -> list[int]:
        """One value from each of `count` equal parts of the range, odd and even by turns."""
        drawn = []
        for part in range(count):
            share = values[part * len(values) // count : -(-(part + 1) * len(values) // count)]
            turn = share[(share[0] + part + 1) % 2 :: 2] if share.step % 2 else share
            drawn.append(self._random.choice(turn or share))
        return drawn

    def instances(self, rule: Check) -> list[Arguments]:
        """The ends of each range, and four values between them."""
        columns = [[values[0], *self(values), values[-1]] for values in rule.ranges.values()]
        return [dict(zip(rule.ranges, row, strict=True)) for row in zip(*columns, strict=True)]


def declared_checks(riddles: Iterable[Riddle]) -> dict[str, Check]:
    return {riddle.check_id(check): check for riddle in riddles for check in riddle.checks}
