"""Grade the one submission in Gradescope's folders. `run_autograder` starts this module."""

import json
import os
import sys
import time
import traceback
from pathlib import Path

from relu_riddles.catalogue.generating import handed_out
from relu_riddles.catalogue.pack import open_pack
from relu_riddles.common.errors import GraderFault
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.pool import grade_batch
from relu_riddles.lms import gradescope
from relu_riddles.model.settings import read_settings
from relu_riddles.sandbox.host import guards
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.sandbox.protocol import Confinement

_SPARE_USER = 61184  # no account has this id, so it owns no file
_SECONDS = 480  # Gradescope stops a run after 10 minutes, and then gives 0 for everything


def main(root: Path) -> int:
    results = root / "results" / "results.json"
    results.parent.mkdir(exist_ok=True)
    try:
        config = _config(root)
        (report,) = grade_batch(config, [root / "submission"])
        if report.faulty:
            raise GraderFault(" ".join(report.attention), report.tracebacks)
    except Exception as error:
        traceback.print_exc()  # only the staff see this
        cause = str(error.args[0]) if isinstance(error, GraderFault) else ""
        results.write_text(json.dumps(gradescope.fault(cause)))
        return 3
    known = gradescope.known_ids(root / "submission_metadata.json")
    ranked = config.pack.riddles if config.settings.leaderboard else []
    results.write_text(json.dumps(gradescope.results(report, known, ranked)))
    return 0


def _config(root: Path) -> GradingConfig:
    source, deadline = root / "source", time.monotonic() + _SECONDS
    settings = read_settings(source)
    pack = open_pack(source / "pack", settings.riddles)
    confinement = confinement_for(pack, [source, root / "results", root / "submission"])
    if confinement and shared_launcher().missing_guards and os.geteuid() == 0:
        confinement = _as_another_user(confinement, root)
    seed = (source / "seed").read_text()
    variants = handed_out(pack, source)
    return GradingConfig(pack, settings, confinement, seed, deadline=deadline, variants=variants)


def _as_another_user(confinement: Confinement, root: Path) -> Confinement:
    """Without Landlock, the files' own permissions must keep a child out."""
    private = [path for path in root.iterdir() if not Path(sys.prefix).is_relative_to(path)]
    for path in private:
        path.chmod(path.stat().st_mode & 0o700)
    root.chmod(root.stat().st_mode & 0o755)
    confinement = confinement._replace(user=_SPARE_USER)
    if trouble := guards.self_test(shared_launcher().home, confinement, private):
        raise GraderFault(f"Student code cannot be confined on this machine: {trouble}.")
    return confinement


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
