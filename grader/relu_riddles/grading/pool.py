"""Grade many submissions on a `concurrent.futures` executor."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from relu_riddles.sandbox.host.launcher import shared_launcher

if TYPE_CHECKING:
    from relu_riddles.grading.config import GradingConfig
    from relu_riddles.model.report import Report

_BATCH = 20  # submissions that share the cost of one pytest session


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_batch(config: "GradingConfig", paths: Sequence[Path]) -> "list[Report]":
    """Grade some submissions. It and its arguments can be pickled, so any executor can run it."""
    # Imported here, so that the fork server is loading torch in the meantime.
    from relu_riddles.grading.grade import grade_submission
    from relu_riddles.grading.hidden import hidden_checks
    from relu_riddles.submission.files import read_submission

    config.require_guards()
    with hidden_checks(config) as checks:
        submissions = (read_submission(path, config.settings.limits) for path in paths)
        return [grade_submission(submission, checks, config) for submission in submissions]


class WorkerPool:
    """Worker processes, each with a fork server of its own. They start on first use."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._executor: Executor | None = None
        self._size = 0
        self._workers: set[multiprocessing.process.BaseProcess] = set()

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._stop(at_once=kind is not None)

    def start(self, submissions: int) -> Executor:
        """Start no more workers than there is work for."""
        wanted = max(1, min(self.jobs, submissions))
        if wanted > self._size:
            self._stop(at_once=False)
        if self._executor is None:
            # A spawned interpreter would import from the working folder, which may be a student's.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            if sys.platform == "linux":
                shared_launcher()  # each worker takes a copy of its fork server
            others = set(multiprocessing.active_children())
            self._executor = ProcessPoolExecutor(wanted, context, _prepare_worker)
            self._size = wanted
            self._executor.submit(int)  # the first task starts the workers
            self._workers = set(multiprocessing.active_children()) - others
        return self._executor

    def grade(self, config: "GradingConfig", paths: Sequence[Path]) -> "Iterator[Report]":
        """A report for each path, in order."""
        done = 0
        while done < len(paths):
            try:
                executor, batches = self.start(len(paths) - done), self._batches(paths[done:])
                for batch in executor.map(grade_batch, repeat(config), batches):
                    done += len(batch)
                    yield from batch
            except BrokenExecutor:
                self._stop(at_once=True)
                for path in paths[done : done + _BATCH * self.jobs]:
                    done += 1
                    yield self._grade_alone(config, path)

    def _batches(self, paths: Sequence[Path]) -> Iterator[Sequence[Path]]:
        """Split the paths into batches that shrink, so that the workers finish together."""
        start = 0
        while left := len(paths) - start:
            size = max(1, min(_BATCH, left // (2 * self.jobs)))
            yield paths[start : start + size]
            start += size

    def _grade_alone(self, config: "GradingConfig", path: Path) -> "Report":
        """Grade one submission after a worker has died. It is marked if it kills one again."""
        from relu_riddles.grading.grade import ungraded
        from relu_riddles.grading.hidden import hidden_checks
        from relu_riddles.model.findings import grader_fault
        from relu_riddles.submission.files import name_of

        try:
            return self.start(1).submit(grade_batch, config, [path]).result()[0]
        except BrokenExecutor:
            self._stop(at_once=True)
            with hidden_checks(config) as checks:
                why = grader_fault("the process that graded it died")
                return ungraded(name_of(path), why, checks, config)

    def _stop(self, at_once: bool) -> None:
        if executor := self._executor:
            self._executor = None
            for worker in self._workers if at_once else ():
                worker.kill()
            executor.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    shared_launcher()
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
