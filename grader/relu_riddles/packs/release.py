"""What one assignment gives out: its hand-out, and its autograder for Gradescope."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import msgspec
import tomlkit

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.disk import zipped
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.hidden import hidden_checks
from relu_riddles.model.settings import SETTINGS_FILE, Settings
from relu_riddles.model.variants import Variants, file_name
from relu_riddles.packs.handout import Handout

_ABOUT = "# For `riddles check` and `riddles submit`. Grading uses the course's own copy.\n"
_SCRIPTS = Path(__file__).with_name("gradescope")
# Gradescope's default is 768 MB, of which torch and the grader take nearly half.
_GRADESCOPE_MIB = 400


class CourseHandout:
    def __init__(self, pack: Pack, settings: Settings, assignment: str) -> None:
        self._pack, self._settings, self._assignment = pack, settings, assignment
        with hidden_checks(GradingConfig(pack, settings, confinement=None)) as checks:
            self.checks = list(checks)

    def files(self, variants: Mapping[str, Variants], **where_to_hand_in: str) -> dict[str, str]:
        further = {c.id: (c.points, c.description) for c in self.checks if not c.rule}
        handout = Handout(self._pack.riddles, self._settings, further, variants)
        files = handout.files(stubs=True, notebook=True, grade_cells=True)
        return files | {SETTINGS_FILE: self._public_settings(**where_to_hand_in)}

    def _public_settings(self, **where_to_hand_in: str) -> str:
        return _ABOUT + tomlkit.dumps(
            {
                "version": 1,
                "assignment": self._assignment,
                "riddles": [riddle.id for riddle in self._pack.riddles],
                **where_to_hand_in,
                "points": self._settings.all_points,
                "limits": msgspec.to_builtins(self._settings.limits),
            }
        )


def autograder_zip(
    pack: Pack,
    settings: Settings,
    seed: str,
    wheel: Path,
    variants: Mapping[str, Variants],
    leaderboard: bool,
) -> bytes:
    """The zip for Gradescope. It holds the solutions."""
    limits = msgspec.to_builtins(settings.limits)
    limits["memory_mib"] = min(settings.limits.memory_mib, _GRADESCOPE_MIB)
    own = {
        "version": 1,
        "riddles": list(pack.chosen),
        "points": settings.all_points,
        "limits": limits,
        "leaderboard": leaderboard or settings.leaderboard,
    }
    pins = [f"{name}=={metadata.version(name).partition('+')[0]}\n" for name in ("torch", "pytest")]
    files = {path.name: path.read_bytes() for path in sorted(_SCRIPTS.iterdir())}
    files |= {f"pack/{name}": content for name, content in pack.graded_files().items()}
    files |= {file_name(name): stored.text.encode() for name, stored in variants.items()}
    files |= {wheel.name: wheel.read_bytes(), "constraints.txt": "".join(pins).encode()}
    return zipped(files | {SETTINGS_FILE: tomlkit.dumps(own).encode(), "seed": seed.encode()})
