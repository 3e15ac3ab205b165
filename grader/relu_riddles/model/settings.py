"""What an instructor can set for a course, and the part of it that students are given."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from relu_riddles.common.errors import InputError

SETTINGS_FILE = "riddles.toml"
DEFAULT_ASSIGNMENT = "riddles"
# It names folders, and is part of the exchange's file names and patterns.
ASSIGNMENT_NAME = r"\w([\w .-]{0,58}\w)?"

Seconds = Annotated[float, Meta(gt=0, le=1e6)]
Count = Annotated[int, Meta(gt=0, le=10**9)]
Points = Annotated[float, Meta(ge=0, le=1e6)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Seconds = 10
    riddle_seconds: Seconds = 30
    memory_mib: Count = 1024
    neurons: Count = 2048
    weights: Count = 500_000
    submission_mb: Count = 20
    files: Count = 200
    output_kb: Count = 5
    proof_steps: Count = 4_000_000


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=1, le=1)] = 1
    pack: str = ""
    pictures: bool = False
    unconfined: bool = False
    leaderboard: bool = False
    riddles: list[str] = []
    # Only the hand-out's copy has these three: what it is for, and where it is handed in.
    assignment: Annotated[str, Meta(pattern=rf"^({ASSIGNMENT_NAME})?\Z")] = ""
    course: str = ""
    exchange: str = ""
    points: dict[str, Points | dict[str, Points]] = {}
    limits: Limits = Limits()

    def points_of(self, check_id: str, default: float) -> float:
        return self.all_points.get(check_id, default)

    @property
    def all_points(self) -> dict[str, float]:
        """The points by check id, whether TOML had `min.budget = 2` or `"min.budget" = 2`."""
        flat = {}
        for key, value in self.points.items():
            if isinstance(value, dict):
                flat.update({f"{key}.{name}": points for name, points in value.items()})
            else:
                flat[key] = value
        return flat


def read_settings(folder: Path, name: str = SETTINGS_FILE) -> Settings:
    """The settings in `folder`, or the defaults if it has none."""
    path = folder / name
    if not path.is_file():
        return Settings()
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Settings)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
