"""Check again whenever work is saved, and only the riddles that the change can affect."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from msgspec import structs
from watchdog import events
from watchdog.observers import Observer

from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.report import Report
from relu_riddles.student.self_check import folder_of, read_own_files, self_check
from relu_riddles.submission.attempts import FoundAttempts, SubmittedCode


def watch(path: Path, config: GradingConfig) -> Iterator[tuple[Report, list[str]]]:
    """The whole report after each change, with the ids of the riddles that were checked anew."""
    checked = {check.riddle for check in public_checks(config)}
    riddles = [riddle for riddle in config.pack.riddles if riddle.id in checked]
    seen: dict[str, object] = {}
    latest: dict[str, Report] = {}
    for _ in _saves(folder_of(path)):
        submission = read_own_files(path, config.settings.limits)
        code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
        now = {riddle.id: _inputs(code.search(riddle)) for riddle in riddles}
        changed = [riddle for riddle in now if now[riddle] != seen.get(riddle)]
        seen = now
        for riddle in changed:
            report = self_check(submission, replace(config, only=(riddle,)))
            notes = [note for note in report.notes if note not in code.damage]
            latest[riddle] = structs.replace(report, notes=notes)
        if changed:
            parts = [latest[riddle] for riddle in now]
            yield Report.joined(submission.name, config.confined, parts, code.damage), changed


def _saves(folder: Path) -> Iterator[None]:
    """Yield at once, and then after each burst of changes in the folder."""
    changed = threading.Event()

    class Handler(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            if event.event_type in ("created", "modified", "moved", "deleted"):
                changed.set()

    observer = Observer()
    observer.schedule(Handler(), str(folder), recursive=True)
    observer.start()  # before the first check, so that no save is missed
    try:
        while True:
            yield
            while not changed.wait(0.2):  # on Windows, Ctrl-C cannot end a wait that has no end
                pass
            for _ in range(10):  # an editor saves in several steps
                changed.clear()
                if not changed.wait(0.02):
                    break
    finally:
        observer.stop()


def _inputs(search: FoundAttempts) -> object:
    return search, list(map(_data_used, search.attempts))


def _data_used(attempt: Attempt) -> dict[str, bytes]:
    """The files, other than code, that the attempt may open. Its modules are in its listings."""
    code = "".join(listing.source for listing in attempt.listings)
    return {
        name: content
        for name, content in attempt.files.items()
        if name != attempt.file
        and not name.endswith(".py")
        and (not name.endswith((".md", ".html", ".ipynb")) or PurePosixPath(name).name in code)
    }
