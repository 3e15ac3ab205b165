"""Self-check the files in a student's own folder."""

from contextlib import suppress
from pathlib import Path

from relu_riddles.catalogue.generating import stored_variants
from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.grading.checks import prepare_self_check, public_checks
from relu_riddles.grading.config import GradingConfig, self_check_confinement
from relu_riddles.grading.grade import grade_submission
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.report import Report
from relu_riddles.model.settings import SETTINGS_FILE, Limits, Settings, read_settings
from relu_riddles.submission.files import Submission, name_of, read_submission
from relu_riddles.submission.manifest import riddles_of_zip
from relu_riddles.submission.names import is_code

_PREPARED = 3  # riddles: more would take longer than torch


def handout_settings(path: Path, pack: Pack) -> Settings:
    """Read the course's points and limits. Their `pack` is never followed: that would run code."""
    settings = read_settings(folder_of(path))
    if missing := [name for name in settings.riddles if not pack.offers_riddle(name)]:
        raise InputError(
            f"{SETTINGS_FILE} says that this hand-out has the riddle {missing[0]!r}, which is "
            "not installed. Install your course's own wheel, or name its pack with --pack."
        )
    return settings


def handout_pack(path: Path, pack: Pack) -> Pack:
    """The riddles that the hand-out or the submit zip at `path` has chosen."""
    return pack.choose(riddles_of_zip(path, pack) or handout_settings(path, pack).riddles)


def self_check_config(path: Path, pack: Pack, only: tuple[str, ...] = ()) -> GradingConfig:
    """The self-check of the hand-out's riddles, or `only` of these riddles or checks."""
    settings, pack = handout_settings(path, pack), handout_pack(path, pack)
    if path.is_file() and not only and pack.offers_riddle(path.name):
        named = pack.riddle(path.name)
        only = () if named in pack.riddles else (named.id,)
    pack = pack.including(CheckId(name).riddle for name in only)
    for riddle in pack.riddles[:_PREPARED] if not only else ():
        with suppress(Exception):  # a pack's error is reported with the check that it belongs to
            prepare_self_check(riddle)
    variants = stored_variants(pack, folder_of(path))
    return GradingConfig(
        pack,
        settings,
        self_check_confinement(pack),
        only=only,
        keep_networks=True,
        variants=variants,
    )


def self_check(submission: Submission, config: GradingConfig) -> Report:
    return grade_submission(submission, public_checks(config), config)


def read_own_files(path: Path, limits: Limits) -> Submission:
    """Read the work at `path`. A single file may use its neighbours, as it can where it lies."""
    path = path.resolve()
    if path.is_file() and is_code(path.name):
        files = read_submission(path.parent, limits).files
        if path.name in files:
            return Submission(files, name_of(path), only=path.name)
    return read_submission(path, limits)


def folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent
